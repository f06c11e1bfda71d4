import numpy as np
import pytest

from amsel.advisor.starts import on_ranges
from amsel.figures import answers, measurements, surrogates
from amsel.lecture.optimize.bayesian import Optimising
from amsel.simulation import why
from amsel.simulation.presets import PRESETS
from amsel.simulation.scene import Scene
from amsel.tables.ranges import Range
from tests.advisor.truths import campaign
from tests.support import after


@pytest.mark.parametrize("along", [0, 1])
def test_the_prediction_covers_the_range_of_each_input(along):
    now = on_ranges("a 0 10\nb 0 10", "y")
    for value, x in enumerate([(1.0, 2.0), (8.0, 3.0), (5.0, 9.0), (3.0, 6.0)]):
        now = now.enter(None, str(value + 0.5), x)
    x = np.sort(measurements.predictions(now, along, [])["data"][0]["x"])
    assert len(x) <= 150 and np.diff([0, *x, 10]).max() < 0.2


def test_the_next_x_is_the_one_to_measure_at():
    run = Optimising("own", ranges=(Range("t", 1550, 1551),))
    for _ in range(5):
        run = run.tell((run.coming[0] - 1550.38) ** 2)
    heading = surrogates.main_plot(run)["layout"]["annotations"][0]["text"]
    assert float(heading.split("next t = ")[1]) == run.coming[0]


def beliefs(run):
    y = float(why.imagined(run).y[0])
    figure = answers.answers(run, y, (0, 1))
    traces = [trace for trace in figure["data"] if trace["yaxis"] == "y2"]
    return figure["layout"]["annotations"][1]["text"], traces


def test_a_familys_curve_is_called_approximate_and_the_real_belief_is_marked():
    preset = next(name for name, each in PRESETS.items() if each.problem.families)
    run = after(Scene.of(preset), 4).but(probe_y=1.5)
    title, traces = beliefs(run)
    marked = [trace["y"][0] for trace in traces if trace["mode"] == "markers"]
    assert "approximation" in title
    assert marked == pytest.approx(run.study.tell(why.point(run), 1.5).probabilities)
    assert "approximation" not in beliefs(Scene.of())[0]


def test_each_labels_bars_are_the_real_belief():
    preset = next(name for name, each in PRESETS.items() if each.problem.labels)
    run = after(Scene.of(preset), 6)
    real = [run.study.tell(why.point(run), label).probabilities for label in (0, 1)]
    assert np.array([trace["y"] for trace in beliefs(run)[1]]) == pytest.approx(np.transpose(real))


@pytest.mark.parametrize("dilution", [1.5, 2, 10])
def test_a_zero_controls_tick_has_room_on_a_log_axis(dilution):
    doses = np.r_[0, 0.02 * dilution ** np.arange(int(np.log(1e4) / np.log(dilution)) + 1)]
    table = "dose,y\n" + "".join(f"{dose:g},{dose / (1 + dose):.3f}\n" for dose in doses)
    axis = measurements.input_axis(campaign(table, scales=(("dose", "log"),)), 0)
    assert axis["ticktext"][0] == "0" and len(axis["ticktext"]) >= 5
    assert np.diff(np.log10(axis["tickvals"])).min() > 0.12 * np.ptp(axis["range"])
