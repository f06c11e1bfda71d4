"""One query taken apart: every answer that it could get, and what each would do to the belief."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr
from scipy.stats import norm

from amsel._util.checks import Array
from amsel.belief import Forecast, normalise
from amsel.simulation.scene import Scene
from amsel.study import Study


@dataclass(frozen=True, eq=False)
class Answers:
    """For K values of y, in the user's units. On a log scale, densities are those of ln y. With labels, they are
    probabilities."""

    y: Array  # (K,)
    log_before: Array  # (M,)
    log_density: Array  # (M, K)

    @property
    def log_after(self) -> Array:
        return normalise(self.log_before[:, None] + self.log_density)

    @property
    def averaged(self) -> Array:
        return np.exp(self.log_before[:, None] + self.log_density).sum(axis=0)

    @property
    def integrands(self) -> dict[str, Array]:
        """q(y) times each direction of the KL divergence. Their areas are the two scores."""
        after, change = self.log_after, self.log_after - self.log_before[:, None]
        forward, backward = (np.exp(after) * change).sum(axis=0), -np.exp(self.log_before) @ change
        return {
            "entropy": self.averaged * np.maximum(forward, 0),
            "maxce": self.averaged * np.maximum(backward, 0),
        }


def point(run: Scene) -> Array:
    """The point in question, in the study's units."""
    if run.probe is not None:
        return np.array(run.probe)
    return run.study.ask(run.strategy, run.alpha).x if run.study.available.any() else run.study.x[-1]


def where(run: Scene) -> str:
    x = point(run)
    return run.scaled.place(x) if len(x) <= 3 else "this row"


def every_answer(run: Scene) -> Answers:
    """As the scores see them, with one Gaussian for each hypothesis, on a grid that is fine wherever one has mass."""
    forecast = run.study.predict([point(run)])
    if forecast.labels:
        return _answers(run, forecast, np.array([0.0, 1.0]))
    order = np.argsort(forecast.sd[:, 0])
    few = {*order[np.linspace(0, len(order) - 1, 8).astype(int)], forecast.log_weights.argmax()}
    reach = np.linspace(-6, 6, 97)
    spread = forecast.mean + forecast.sd * reach
    y = np.unique(np.r_[spread[list(few)].ravel(), np.linspace(spread.min(), spread.max(), 200)])
    return _answers(run, forecast, y)


def imagined(run: Scene) -> Answers:
    """For the one answer that the user imagines; at first the expected one."""
    forecast = run.study.predict([point(run)])
    y = forecast.average[0] if run.probe_y is None else run.probe_y
    return told(run, float(y >= 0.5) if forecast.labels else float(y))


def told(run: Scene, y: float) -> Answers:
    """What telling `y`, in the study's units, really does.

    A family's or a formula's prediction is a mixture, and a label's evidence is not Gaussian, so for those the
    scores' one Gaussian is only near the likelihood. For a fixed kernel and numbers it is exact.
    """
    # The bars, the table and the figure ask for the same answer.
    return run.memo.get("told", (run, y), lambda: _told(run, y), most=4)


def _told(run: Scene, y: float) -> Answers:
    study, x = run.study, point(run)
    if run.problem.families or run.problem.has_formulas or run.problem.labels:
        after = study.tell(x, y)
        if not after.in_initial_design:
            return _between(run, study, after)
    return _answers(run, study.predict([x]), np.array([y]))


def likely_range(run: Scene) -> tuple[float, float]:
    """Of y in the user's units: four sd around each hypothesis that is still in play."""
    forecast = run.study.predict([point(run)])
    kept = forecast.log_weights >= min(np.log(1e-3), np.sort(forecast.log_weights)[-2:][0])
    ends = (forecast.mean + forecast.sd * np.array([-4, 4]))[kept]
    low, high = run.scaled.shown_y(np.array([ends.min(), ends.max()]))
    return float(low), float(high)


def last_step(run: Scene) -> Answers | None:
    """The answer that the last query got, on the present scales."""
    study = run.study
    if not run.count or run.queries[-1].index in run.slips or (before := study.undo()).in_initial_design:
        return None
    return _between(run, before, study)


def arithmetic(run: Scene, answer: Answers) -> list[dict[str, str]]:
    """Bayes' rule for one answer, row by row. A grid shows its likeliest cells."""
    prior, likelihood, after = (
        np.exp(answer.log_before),
        np.exp(answer.log_density[:, 0]),
        np.exp(answer.log_after[:, 0]),
    )
    problem, product = run.problem, prior * likelihood
    names = problem.names
    listed = np.sort(np.argsort(-after)[: 3 if problem.unknown else None])
    rows = [(names[i], prior[i], likelihood[i], product[i], after[i]) for i in listed]
    if len(rest := np.setdiff1d(np.arange(len(names)), listed)):
        rows.append(("the rest", prior[rest].sum(), None, product[rest].sum(), after[rest].sum()))
    rows.append(("sum", 1, None, product.sum(), 1))
    titles = ("prior", "× likelihood", "= product", "÷ sum = posterior")
    return [
        {"": name} | {title: "" if v is None else f"{v:.4g}" for title, v in zip(titles, values, strict=True)}
        for name, *values in rows
    ]


def _between(run: Scene, before: Study, after: Study) -> Answers:
    """The observation that `after` adds, with each likelihood as the ratio of two evidences."""
    log_density = after.log_evidence - before.log_evidence - np.log(run.scaled.y_scale[1])
    return Answers(run.scaled.shown_y(after.y[-1:]), before.log_probabilities, log_density[:, None])


def _answers(run: Scene, forecast: Forecast, y: Array) -> Answers:
    if forecast.labels:
        return Answers(y, forecast.log_weights, log_ndtr((2 * y - 1) * forecast.mean / forecast.sd))
    log_density = norm.logpdf(y, forecast.mean, forecast.sd) - np.log(run.scaled.y_scale[1])
    return Answers(run.scaled.shown_y(y), forecast.log_weights, log_density)
