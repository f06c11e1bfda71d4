"""The strategy `auto` against its rivals, paired, on the three synthetic experiments with seed 0."""

import numpy as np

from amsel.comparison import runner
from amsel.comparison.experiments import Comparison
from amsel.comparison.summaries import estimate, stack, steps_until

if __name__ == "__main__":
    for experiment in ("misleading-start", "regression", "classification"):
        plan = Comparison(strategies=("auto", "maxce", "mix", "uncertainty")).on(experiment).plan()
        list(runner.execute(plan, results := {}))
        measures = {
            method: np.array(
                [steps_until(stack(runs, "p_true") > 0.95), stack(runs, plan.setup.error)[:, -1]]
            )
            for method, runs in plan.finished(results).items()
        }
        for method, values in measures.items():
            shown = values if method == "auto" else measures["auto"] - values
            print(
                experiment,
                method if method == "auto" else f"auto less {method}",
                *map(estimate, shown),
                sep=" | ",
            )
