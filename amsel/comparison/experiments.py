"""The experiments that strategies are compared on, and the settings of a comparison."""

from dataclasses import dataclass

from amsel import strategies
from amsel._util import checks
from amsel._util.states import State
from amsel.comparison import runner, trials
from amsel.simulation.pools import DATASETS, Pool
from amsel.simulation.presets import OF_LABELS, OF_NUMBERS, PRESETS, feature_selection, lettered
from amsel.simulation.problems import CANDIDATES, Problem, TableProblem
from amsel.simulation.run import MAX_QUERIES
from amsel.simulation.settings import PARAMETERS, Settings

PAPERS_SIX = ("maxce", "entropy", "mix", "uncertainty", "qbc", "random")
EQUAL_WEIGHTS = {"maxce": "maxce-equal", "entropy": "entropy-equal"}
SWEEP = (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Experiment:
    """`open` names the settings on which the paper is silent, which the user may change."""

    title: str
    runs: int = 100
    queries: int = 50
    alpha: float = 0.5
    amplitude: float = 1.0
    open: tuple[str, ...] = ()


EXPERIMENTS = {
    "regression": Experiment(
        "3-D regression (Fig. 3)", open=("length_scale", "amplitude", "noise", "candidates")
    ),
    "classification": Experiment(
        "3-D classification (Fig. 4)",
        amplitude=OF_LABELS.amplitude,
        open=("length_scale", "amplitude", "candidates"),
    ),
    "ct-slices": Experiment("CT slices (Fig. 5)", runs=40, alpha=0.3, open=("amplitude", "noise")),
    "misleading-start": Experiment("Misleading start (Fig. 2)", queries=10),
    "step": Experiment("The setup on Step through", runs=40, queries=20),
}


@dataclass(frozen=True)
class Comparison(State):
    """What the controls of "Compare strategies" hold. `sweep` adds Mix at each α of SWEEP."""

    experiment: str = "regression"
    strategies: tuple[str, ...] = PAPERS_SIX
    alpha: float = 0.5
    runs: int = 100
    queries: int = 50
    seed: int = 0
    equal_weights: bool = False
    sweep: bool = False
    length_scale: float = 0.3
    amplitude: float = 1.0
    noise: float = 0.15
    candidates: int = 343

    def __post_init__(self) -> None:
        checks.one_of(self.experiment, "experiment", EXPERIMENTS)
        checks.whole(len(self.strategies), "The number of strategies", 0, 100)
        for name in self.strategies:
            strategies.named(name)
        checks.within(self.alpha, "α", 0, 1)
        checks.whole(self.runs, "The number of runs", 1, runner.MAX_RUNS)
        checks.whole(self.queries, "The number of queries", 1, MAX_QUERIES)
        checks.whole(self.candidates, "The number of candidates", *CANDIDATES)
        checks.seed(self.seed)
        Settings.of(length_scale=self.length_scale, amplitude=self.amplitude, noise=self.noise)

    def on(self, experiment: str) -> "Comparison":
        """With that experiment's own settings, in place of those that the user has not changed."""
        old, new = (
            EXPERIMENTS[self.experiment],
            EXPERIMENTS[checks.one_of(experiment, "experiment", EXPERIMENTS)],
        )
        unchanged = [
            n for n in ("alpha", "runs", "queries", "amplitude") if getattr(self, n) == getattr(old, n)
        ]
        return self.but(experiment=experiment, **{name: getattr(new, name) for name in unchanged})

    @property
    def shown(self) -> tuple[str, ...]:
        """The methods of the curves and the table, labelled as observations record them."""
        names = [*self.strategies, *(EQUAL_WEIGHTS.values() if self.equal_weights else ())]
        return tuple(dict.fromkeys(strategies.label(name, self.alpha) for name in names))

    @property
    def swept(self) -> tuple[str, ...]:
        return tuple(strategies.label("mix", alpha) for alpha in SWEEP) if self.sweep else ()

    def setup(self, slices: Pool | None = None, own: Problem | None = None) -> trials.Setup:
        """`slices` is the CT table, if there is one; `own` is the problem of the experiment "step"."""
        problem = self._problem(slices, own)
        return trials.Setup(problem.for_comparison(), self.queries)

    def plan(self, slices: Pool | None = None, own: Problem | None = None) -> runner.Plan:
        methods = tuple(dict.fromkeys(self.shown + self.swept))
        return trials.plan(self.setup(slices, own), methods, self.runs, self.seed)

    def _problem(self, slices: Pool | None, own: Problem | None) -> Problem:
        if self.experiment == "step" and own:
            return own
        if self.experiment == "ct-slices":
            return _three_kernels(slices, OF_NUMBERS.but(amplitude=self.amplitude, noise=self.noise))
        if self.experiment in ("regression", "classification"):
            noise = self.noise if self.experiment == "regression" else None
            settings = Settings.of(length_scale=self.length_scale, amplitude=self.amplitude, noise=noise)
            return feature_selection(3, settings).but(candidates=self.candidates)
        return PRESETS["misleading-start"].problem


def _three_kernels(slices: Pool | None, like: Settings) -> Problem:
    """The paper's §4.4. Without the slices, scikit-learn's diabetes data stands in."""
    distance = (slices or DATASETS["diabetes"]()).typical_distance
    like = like.but(length_scale=max(float(f"{distance:.3g}"), PARAMETERS["length_scale"].low))
    hypotheses = lettered(
        like.but(kernel="gamma-exponential", gamma=0.4), like.but(kernel="exponential"), like
    )
    return TableProblem(hypotheses, upload=slices) if slices else TableProblem(hypotheses, dataset="diabetes")
