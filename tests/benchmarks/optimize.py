"""Regret on Branin, and true evaluations to 1e-6 against plain CMA-ES. The counts do not depend on the machine."""

import numpy as np

from amsel import batch, lesson
from amsel.optimize import evolution
from amsel.optimize.bayesian import START, Optimising
from amsel.optimize.evolution import Evolving
from amsel.summaries import stack

SEEDS = 20


def carried_out(trial, setup, methods):
    plan, results = batch.Plan(trial, setup, tuple(methods), SEEDS), {}
    list(batch.execute(plan, results))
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
