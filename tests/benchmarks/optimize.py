"""Regret on Branin, and true evaluations to 1e-6 against plain CMA-ES. The counts do not depend on the machine."""

import numpy as np

from amsel.comparison import runner
from amsel.comparison.summaries import stack
from amsel.lecture import lesson
from amsel.lecture.optimize import evolution
from amsel.lecture.optimize.bayesian import Optimising
from amsel.lecture.optimize.evolution import Evolving
from amsel.lecture.optimize.loop import START

SEEDS = 20


def carried_out(trial, setup, methods):
    plan, results = runner.Plan(trial, setup, tuple(methods), SEEDS), {}
    list(runner.execute(plan, results))
    return plan.finished(results)


if __name__ == "__main__":
    for inputs in evolution.BUDGETS:
        for example in evolution.EXAMPLES:
            finished = carried_out(evolution.trial, (example, inputs, Evolving().settings), evolution.METHODS)
            for row in evolution.table(inputs, finished):
                print(f"{example}, {inputs}-D:", *row.values(), sep=" | ")
    for method, runs in carried_out(
        lesson.trial, (Optimising("branin"), 40 - START[2]), Optimising.METHODS
    ).items():
        print(
            f"Branin, {method}: median regret {np.median(stack(runs, 'regret')[:, -1]):.2g} after 40 evaluations"
        )
