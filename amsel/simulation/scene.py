"""A run as "Step through" shows it. This is what its links and study files hold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from amsel import strategies
from amsel._util import checks, merging
from amsel._util.documents import Migrating
from amsel.candidates import Observation
from amsel.formulas import expressions
from amsel.simulation.axes import PLAIN, Axes
from amsel.simulation.choosers import GIVEN, as_start, is_typed
from amsel.simulation.lesson import TOUR, LessonPlan
from amsel.simulation.pools import Pool
from amsel.simulation.presets import PRESETS, table_hypotheses
from amsel.simulation.problems import Problem, SimulatedProblem, TableProblem
from amsel.simulation.run import Run
from amsel.simulation.settings import PARAMETERS, Settings
from amsel.simulation.truths import Truth
from amsel.tables.source import Source

VIEWS = {"plots": "Plots", "evidence": "Evidence", "why": "Why here?", "race": "Race"}


@dataclass(frozen=True)
class Upload:
    """A user's whole table, and the columns that serve as x and y."""

    source: Source
    x: str
    y: str


def _to_version_2(run: dict[str, Any]) -> dict[str, Any]:
    """Version 1 calls hypotheses `models`, and has a field for each parameter of a kernel."""
    for holder in filter(None, [run["problem"], run["problem"].get("truth")]):
        holder["hypotheses"] = holder.pop("models", [])
        for each in holder["hypotheses"]:
            names = ("gamma", "length_scale", "period", "shape")
            each["values"] = [[n, each[n]] for n in names if n in each and each[n] != PARAMETERS[n].default]
    return run


@dataclass(frozen=True)
class Scene(Run, Migrating):
    """`preset` names the example that the problem began as, and `upload` the file that its table was taken from.

    "Why here?" looks at the point `probe` (default: the next query) and the answer `probe_y`. In a race the run
    meets the strategy `rival`; if `you_choose`, the truth and the objectives stay hidden until `revealed`. `tour`
    is the stop of the guided tour, from 1. A `student` gets only what the `lesson` offers.
    """

    MIGRATIONS: ClassVar = (_to_version_2,)

    preset: str | None = None
    upload: Upload | None = None
    show_truth: bool = True
    show_equal_weights: bool = False
    show_objectives: bool = True
    view: str = "plots"
    probe: tuple[float, ...] | None = None
    probe_y: float | None = None
    rival: str = "random"
    you_choose: bool = False
    revealed: bool = False
    tour: int | None = None
    show_samples: bool = True
    lesson: LessonPlan | None = None
    student: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        strategies.named(self.rival, self.problem.labels)
        checks.one_of(self.view, "view", VIEWS)
        checks.whole(self.tour or 1, "The stop of the tour", 1, len(TOUR))
        checks.within(self.probe_y or 0, "The imagined y", -1e9, 1e9)
        if self.preset is not None:
            checks.one_of(self.preset, "preset", PRESETS)

    @classmethod
    def of(cls, preset: str = "misleading-start") -> Self:
        return cls(PRESETS[preset].problem.but(), preset=preset, view=PRESETS[preset].view)

    @property
    def is_unedited(self) -> bool:
        """Whether its example's hypotheses and truth stand, so that the example's own words hold."""
        return self.preset is not None and self.problem.but(seed=0) == PRESETS[self.preset].problem

    @property
    def hint(self) -> str:
        """What to look at."""
        if self.preset and self.is_unedited:
            return PRESETS[self.preset].hint
        return "Each query reveals one row." if self.problem.pool else "Press Step and watch the belief."

    @property
    def is_authored(self) -> bool:
        """Whether the user has given its example a name, a formula, axes or starting points of their own."""

        def work(problem: Problem) -> set[object]:
            settings = (*problem.hypotheses, *(problem.truth.hypotheses if problem.truth else ()))
            texts = {text for each in settings for text in (each.name, each.formula) if text}
            return {problem.axes, *texts, *(seen for seen in problem.start if seen.by != GIVEN)}

        return bool(work(self.problem) - (work(PRESETS[self.preset].problem) if self.preset else {PLAIN}))

    @property
    def views(self) -> list[str]:
        """Those that can be chosen. A grid has too many hypotheses to list each one's evidence, and the tour
        offers only "Why here?" beside the plots."""
        barred = {"why": self.blind, "evidence": self.tour or self.problem.unknown, "race": self.tour}
        return [name for name in VIEWS if name == self.view or not barred.get(name)]

    @property
    def shows_plots(self) -> bool:
        """Whether its view is one of the two that are built around the hypotheses' plot."""
        return self.view in ("plots", "evidence")

    @property
    def shows_evidence(self) -> bool:
        return self.view == "evidence" and self.offers("probabilities") and not self.problem.unknown

    @property
    def can_get_stuck(self) -> bool:
        """Whether the page may show how the paper's variant of entropy gets stuck."""
        is_guided = self.tour or self.blind or self.student
        return self.preset == "misleading-start" and self.view == "plots" and not is_guided

    @property
    def blind(self) -> bool:
        return self.you_choose and not self.revealed

    @property
    def truth_shown(self) -> bool:
        return self.show_truth and not self.blind

    def offers(self, name: str) -> bool:
        """One of the controls or plots that a lesson, or a stop of the tour, may leave out."""
        if self.tour:
            return self.stop_has(name)
        return not (self.student and self.lesson) or self.lesson.offers(name)

    def stop_has(self, name: str) -> bool:
        """Whether it is at a stop of the tour whose entry in `lesson.TOUR` lists this."""
        return bool(self.tour and name in TOUR[self.tour - 1])

    def for_students(self) -> Self:
        plain = {
            "view": self.view if self.shows_plots else "plots",
            "tour": None,
            "you_choose": False,
            "show_objectives": True,
            "show_equal_weights": False,
        }
        return self.head(0).but(lesson=self.lesson or LessonPlan(), student=True, show_truth=False, **plain)

    def started_here(self) -> Self:
        """With the queries so far as starting points. Their values and the truth stay as they are."""
        return self.head(0).restarted(start=(*self.problem.start, *map(as_start, self.queries)))

    def on_axes(self, axes: Axes) -> Self:
        """Formulas follow the input's name. Typed values keep their numbers, and so do a true formula's, unless they
        lie outside the new range. Any other truth stretches with the axes, and its values with it."""
        assert isinstance(self.problem, SimulatedProblem)
        old, truth, true = self.problem.axes, self.problem.truth, self.problem.true_settings

        def renamed(listed: tuple[Settings, ...]) -> tuple[Settings, ...]:
            name = expressions.quoted(axes.x.name)
            if any(axes.x.name in dict(each.ranges) for each in listed):
                raise ValueError(
                    f"A formula has a parameter called {axes.x.name}. Give the input another name."
                )
            return tuple(
                each.but(formula=each.formula and old.in_x(each.formula, name, dict(each.ranges)))
                for each in listed
            )

        def moved(listed: tuple[Observation, ...]) -> Iterator[Observation]:
            for seen in listed:
                if not (is_typed(seen) or (true and true.formula)):
                    yield seen
                elif converted := old.converted(seen, axes, self.problem.labels):
                    yield converted
                elif is_typed(seen):
                    raise ValueError(
                        f"A value that you typed, at {self.problem.place(np.array(seen.x))}, lies outside that range. "
                        "Include it, or drop it first."
                    )

        problem = self.problem.but(
            axes=axes,
            start=tuple(moved(self.problem.start)),
            hypotheses=renamed(self.problem.hypotheses),
            truth=replace(truth, hypotheses=renamed(truth.hypotheses)),
        )
        return self.with_queries(tuple(moved(self.queries))).but(problem=problem)

    def merged(self, theirs: Self, base: Self) -> Self:
        """With what another tab has changed since `base`. Queries join only where they met the same truth."""
        scenes = self, theirs, base
        lessons = (each.lesson or LessonPlan() for each in scenes)
        settled: dict[str, Any] = (
            {"lesson": merging.by_field(*lessons)} if self.lesson or theirs.lesson else {}
        )
        if all((each.problem, each.queries) != (base.problem, base.queries) for each in (self, theirs)):
            if self.problem.but(hypotheses=theirs.problem.hypotheses) != theirs.problem:
                raise ValueError("The two have different truths, axes or starting points.")
            hypotheses = merging.items(*(each.problem.hypotheses for each in scenes))
            settled["problem"] = self.problem.but(
                hypotheses=tuple(sorted(hypotheses, key=lambda each: each.slot))
            )
            settled["queries"] = merging.items(*(each.queries for each in scenes))
        return merging.by_field(self, theirs, base, **settled)

    def check(self) -> None:
        super().check()
        if self.probe is not None:
            self.study.predict([self.probe])

    def then(self, answer: Observation) -> Self:
        return super().then(answer).but(show_objectives=True)

    def with_queries(self, queries: tuple[Observation, ...]) -> Self:
        return self.but(queries=queries, probe=None, probe_y=None)

    def restarted(self, **changes: Any) -> Self:
        return super().restarted(**changes).but(revealed=False)

    def by_hand(self) -> Self:
        """The user against the rival, on a truth that they have not seen."""
        scene, problem = self.head(0).reseeded(), self.problem
        if any(problem.matches) and not (problem.start or problem.unknown):
            scene = scene.restarted(truth=Truth(problem.hypotheses))
        return scene.but(you_choose=True)

    def raced(self) -> Self:
        """The rival's run, with as many queries, and shown alike."""
        # The memo's list grows as far as anyone has asked.
        steps = self.memo.get("rival", (self.problem, self.rival, self.alpha), list[Observation])
        rival = self.but(strategy=self.rival).with_queries(tuple(steps[: self.count]))
        rival = rival.after(self.count - rival.count)
        steps.extend(rival.queries[len(steps) :])
        return rival

    def on_preset(self, preset: str) -> "Scene":
        view = PRESETS[preset].view if self.shows_plots or self.tour else self.view
        return self.but(view=view)._on(PRESETS[preset].problem.but(), preset=preset)

    def on_table(self, pool: Pool, upload: Upload | None = None) -> "Scene":
        """Hypotheses that were set for another table stay, if they suit this one."""
        labels = pool.classes is not None
        if self.problem.upload and len(self.problem.x_names) == 1 and self.problem.labels == labels:
            return self._on(self.problem.but(upload=pool), upload=upload, lesson=self.lesson)
        problem = TableProblem(table_hypotheses(labels), upload=pool, seed=self.seed, families=True)
        return self._on(problem, upload=upload, lesson=self.lesson if self.problem.upload else None)

    def _on(self, problem: Problem, **origin: Any) -> "Scene":
        """Another problem, with the settings that outlast such a change."""
        usable = strategies.usable(problem.labels)
        kept = {"strategy": self.strategy, "rival": self.rival}
        scene = Scene(problem, alpha=self.alpha, view=self.view, **origin)
        return scene.but(**{name: strategy for name, strategy in kept.items() if strategy in usable})
