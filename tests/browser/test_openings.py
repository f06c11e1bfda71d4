"""Each lesson's opening text speaks of what its charts hold. `tests/ui/test_openings.py` tries every example."""

import pytest

from amsel.lecture.classic.uncertainty import SCENARIOS
from tests.lessons import LESSONS
from tests.openings import broken_promises, empty_frames, promises

FIGURES = """charts => JSON.parse(JSON.stringify(Object.fromEntries(charts.map(chart => [
    chart.closest("[class*=st-key-]").className.match(/st-key-(\\S+)/)[1],
    { data: chart.data, layout: chart.layout },
]))))"""


def figures(v):
    return v.page.locator(".amsel-chart").evaluate_all(FIGURES)


def opening(v):
    """The first paragraph, and any sentence among the plots."""
    among_plots = v.main.get_by_test_id("stColumn").locator(".amsel-sentence").all_inner_texts()
    return " ".join([v.main.get_by_test_id("stMarkdown").first.inner_text(), *among_plots])


@pytest.mark.parametrize(
    ("page", "example", "scenario"),
    [
        *(("uncertainty", "three-classes", scenario) for scenario in SCENARIOS),
        ("disagreement", "threshold", None),
        ("design", "polynomial", None),
        ("bayesian", "forrester", None),
        ("evolution", "rosenbrock", None),
    ],
)
def test_the_opening_under_each_strategy(visit, page, example, scenario):
    v, cls, promised = visit(f"/{page}"), LESSONS[page], []
    if example != cls().example:
        v.choose("Example", cls.EXAMPLES[example].title)
    if scenario not in (None, "pool"):
        v.choose("Scenario", SCENARIOS[scenario])
    for method in cls.EXAMPLES[example].methods:
        if method != cls().method:
            v.choose("Strategy", cls.METHODS[method].title)
        if v.page.get_by_label("History").input_value() == "0":  # most lessons keep their steps
            v.press("Step ×10")
        said, drawn = opening(v), figures(v)
        assert not broken_promises(said, drawn) + empty_frames(drawn), (method, said)
        promised += promises(said)
    assert promised, "the openings name nothing that could be checked"
