import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from amsel._util.words import place
from amsel.cli import launch
from amsel.simulation import narration, script, tour, why
from amsel.simulation.kernel_types import KERNELS
from amsel.simulation.lesson import TOUR
from amsel.simulation.pools import Pool
from amsel.simulation.presets import PRESETS, lettered
from amsel.simulation.run import rehearse
from amsel.simulation.scene import Scene
from amsel.simulation.settings import Settings
from amsel.ui.step.step_settings import STORE
from tests.support import ROOT, after

GUIDE = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("preset", PRESETS)
def test_the_integrands_areas_are_the_scores_and_the_table_is_the_step(preset):
    run = after(Scene.of(preset), 4)
    every = why.every_answer(run)
    for name, values in every.integrands.items():
        area = values.sum() if run.problem.labels else np.trapezoid(values, every.y)
        assert area == pytest.approx(run.study.scores(name, at=[why.point(run)])[0], rel=0.02)
    assert np.exp(why.last_step(run).log_after[:, 0]) == pytest.approx(run.study.probabilities)


@pytest.mark.parametrize("steps", [0, 2, 4])
@pytest.mark.parametrize("preset", PRESETS)
def test_an_imagined_answer_leaves_the_belief_that_telling_it_does(preset, steps):
    run = after(Scene.of(preset), steps).but(probe_y=1.0)
    answer, real = why.imagined(run), run.study.tell(why.point(run), 1.0).probabilities
    assert np.exp(answer.log_after[:, 0]) == pytest.approx(real, abs=1e-9)
    listed = [float(row["÷ sum = posterior"]) for row in why.arithmetic(run, answer)]
    assert any(value == pytest.approx(real.max(), rel=1e-3) for value in listed)


def test_a_rival_meets_the_same_truth_and_noise():
    run = after(Scene.of().but(view="race", rival="maxce"), 3)
    assert run.raced().queries == run.but().raced().queries == run.queries
    assert run.head(2).raced().count == 2


def every_kernel():
    models = lettered(*(Settings.of(kernel, 0.123456, amplitude=1.5, prior=2.0) for kernel in KERNELS))
    return Scene(replace(Scene.of().problem, hypotheses=models), strategy="mix", alpha=0.3)


@pytest.mark.parametrize("start", [*map(Scene.of, PRESETS), every_kernel()], ids=[*PRESETS, "kernels"])
def test_the_script_reproduces_the_numbers(start, capsys):
    run, names = after(start, 4), {}
    exec(script.script(run), names)
    assert names["study"].probabilities == pytest.approx(run.study.probabilities, rel=1e-8)
    printed, problem, query = capsys.readouterr().out, run.problem, run.study.ask(run.strategy, run.alpha)
    if problem.pool and len(query.x) > 1:
        assert f"Next query: row {query.index + 1}\n" in printed
    else:
        x = problem.pool.x[query.index] if problem.pool else problem.shown_x(query.x)
        assert f"Next query: {place(x)}\n" in printed
    if problem.unknown:
        for claim in re.findall(r"the [a-z ]+ is \S+ to \S+", narration.intervals(run)):
            assert claim in printed
        assert printed.count("With 90% probability") == len(problem.unknown)
    else:
        for name, probability in zip(problem.names, run.study.probabilities, strict=True):
            assert f"{name}: {narration.percent(probability)}\n" in printed


def test_a_script_holds_no_name_of_the_users(capsys):
    pool = Pool(("secret dose",), "secret yield", np.array([[20.0], [41.3], [42.0]]), np.array([1.0, 3, 2]))
    code = script.script(Scene.of().on_table(pool).take(0).take(2))
    exec(code, {})
    assert "secret" not in code and "Next query: x = 41.3\n" in capsys.readouterr().out


@pytest.mark.parametrize("number", range(1, len(TOUR) + 1))
def test_each_stop_has_an_answer_among_its_choices(number):
    run, stop = tour.at(number), tour.STOPS[number - 1]
    assert (tour.is_on_track(run), tour.outcome(run), len(tour.STOPS)) == (True, None, len(TOUR))
    assert tour.outcome(after(run, stop.steps))[0] in stop.choices
    assert not tour.is_on_track(run.but(strategy="random"))


@pytest.mark.parametrize("number", range(1, len(TOUR) + 1))
def test_a_stop_answers_only_for_steps_that_its_strategy_chose(number):
    run, stop = tour.at(number), tour.STOPS[number - 1]
    borrowed = run.but(strategy="random").step().but(strategy=run.strategy)
    for strayed in (run.click((0.9,)), borrowed):
        assert not tour.is_on_track(strayed)
        assert tour.outcome(after(strayed, stop.steps)) is None
    answered = after(run, stop.steps)
    assert tour.is_on_track(answered.click((0.9,)))
    assert tour.outcome(answered.click((0.9,))) == tour.outcome(answered)


def test_the_guides_links_and_answers():
    assert set(re.findall(r"run=([\w-]+)", GUIDE)) <= set(STORE.named)
    start = Scene.of()
    forecast = start.study.predict([0.55])
    likelihood = norm.pdf(0.6, forecast.mean, forecast.sd)[:, 0]
    by_hand = start.study.probabilities * likelihood / (start.study.probabilities @ likelihood)
    assert start.query((0.55,), 0.6).study.probabilities == pytest.approx(by_hand)
    stuck, periodic = rehearse(start.problem, "entropy-equal", 8), after(Scene.of("periodic-or-not"), 2)
    wrong = after(Scene.of("not-on-the-list"), 10).study.probabilities
    for answer in [
        f"{likelihood[0]:.2f} and {likelihood[1]:.2f}",
        f"“smooth” has {by_hand[1]:.1%}",
        f"Entropy asks at {start.study.ask('entropy').x[0]}, MaxCE at {start.study.ask('maxce').x[0]}",
        f"rises from {start.study.entropy:.2f} to {start.step().study.entropy:.2f} nats",
        f"{abs(np.diff(periodic.study.x[:, 0])[0]):.1f} apart",
        f"p(true) is still {stuck.study.probabilities[1]:.0%}",
        "pays {2:.1f} nats for its complexity, and the line {0:.1f}".format(
            *after(Scene.of("occam"), 10).study.complexities
        ),
        f"No. “{Scene.of('not-on-the-list').problem.names[wrong.argmax()]}” passes 95%",
    ]:
        assert answer in GUIDE
    assert wrong.max() > 0.95


def test_a_room_is_told_who_can_open_the_link():
    assert launch.greeting("192.0.2.7", 80).split("\n") == [
        "amsel is at http://192.0.2.7:80  (Ctrl-C stops it)",
        "Anyone on this network can open it. There is no password.",
    ]
    assert "//0.0.0.0" not in launch.greeting("0.0.0.0", 80)
    assert "Anyone" not in launch.greeting("127.0.0.1", 80)
