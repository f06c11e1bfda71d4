"""A run as one HTML file that needs no network: a page that computes where it can, and else a recording."""

from html import escape
from pathlib import Path

from amsel.figures import beliefs, occam, player, run_maps, style, traces
from amsel.figures.style import Figure
from amsel.simulation import narration
from amsel.simulation.lesson import LessonPlan
from amsel.simulation.scene import Scene

HEIGHT, STRIP = 520, 90
LESSON_STEPS = 20  # that a recording shows of a run with no queries yet


def html(run: Scene) -> str:
    return player.html(run) if player.can_play(run) and run.view != "race" else recording(run)


def recording(run: Scene) -> str:
    run = run.but(view="plots" if run.view == "why" else run.view).after(0 if run.count else LESSON_STEPS)
    run.study.trace()  # once, for all frames
    frames = [_frame(run.head(count)) for count in range(run.count + 1)]
    lesson = run.lesson or LessonPlan(
        question="A recorded run of amsel. The x with the highest score is measured next."
    )
    return style.page(
        Path(__file__).with_name("recording.html"),
        TITLE=escape(lesson.title or "Which measurement best tells the hypotheses apart?"),
        QUESTION=escape(lesson.question),
        ANSWER=lesson.answer
        and f"<details><summary>Show the answer</summary>{escape(lesson.answer)}</details>",
        FRAMES=style.to_script(frames),
    )


def _frame(run: Scene) -> dict[str, object]:
    """A row of plots for the run, and in a race another for its rival."""
    if run.view != "race":
        verdict = narration.verdict(run) if run.offers("probabilities") else None
        return {"story": f"{narration.last_query(run)} {verdict or ''}", "rows": [_row(run, None)]}
    rival = run.raced()
    own, other = narration.player(run), f"{narration.player(rival.but(you_choose=False))} (rival)"
    rows = [_row(run, rival) | {"title": own}, _row(rival, None) | {"title": other}]
    return {"story": narration.standings({own: run, other: rival}), "rows": rows}


def _row(run: Scene, rival: Scene | None) -> dict[str, object]:
    side: list[Figure] = []
    if run.offers("probabilities"):
        side.append(_sized(beliefs.probabilities(run), beliefs.height(run)))
        if run.problem.inputs > 1:
            side.append(_sized(beliefs.inputs(run.problem.x_names, run.study.input_probabilities), STRIP))
    if run.shows_evidence:
        side.append(_sized(occam.bars(run), occam.height(run)))
    elif run.offers("trace"):
        side.append(_sized(traces.compared(run, {run.rival: rival}) if rival else traces.course(run), 250))
    return {"title": "", "figures": [_sized(run_maps.main_plot(run), HEIGHT), *side]}


def _sized(figure: Figure, height: int) -> Figure:
    return figure | {"layout": figure["layout"] | {"height": height}}
