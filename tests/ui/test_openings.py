"""Each lesson's words fit what it draws, under every example, strategy and scenario."""

import pytest

from amsel._util import documents
from amsel.lecture.classic.uncertainty import Sampling
from amsel.lecture.optimize.bayesian import Optimising
from amsel.tables import ranges
from tests.lessons import LESSONS
from tests.openings import broken_promises, empty_frames, promises
from tests.ui.pages import charts, open_page, parts, press

CASES = [(page, example) for page, cls in LESSONS.items() for example in cls.EXAMPLES if example != "own"]


def starts(page, example):
    for method in LESSONS[page].EXAMPLES[example].methods:
        start = LESSONS[page](example, method)
        if isinstance(start, Sampling):
            yield from (start.but(scenario=scenario) for scenario in start.scenarios)
        else:
            yield start


def opened(page, state):
    return open_page(page, **{page: documents.pack(page, state)})


def opening(app):
    """The first paragraph, and any sentence among the plots."""
    sentences = [
        "".join(text for text, _ in data["before"])
        for (script, key), data in parts(app).items()
        if script == "sentence" and key != "last-step"
    ]
    return " ".join([app.main.markdown[0].value, *sentences]).replace("\\", "")


@pytest.mark.parametrize(("page", "example"), CASES)
def test_the_opening_speaks_of_what_is_drawn_and_no_frame_is_empty(page, example):
    faults, promised = {}, []
    for start in starts(page, example):
        app = opened(page, start)
        said, found = opening(app), empty_frames(charts(app))
        press(app, "Step ×10")
        assert opening(app) == said, "a step does not redraw the opening"
        promised += promises(said)
        if found := found + empty_frames(charts(app)) + broken_promises(said, charts(app)):
            faults[start.method, getattr(start, "scenario", "")] = found
    assert not faults
    assert promised, "the openings name nothing that could be checked"


@pytest.mark.parametrize("inputs", ["t 0 1", "t 0 1\npH 4 9"])
def test_ones_own_function_has_no_frame_before_its_first_value(inputs):
    start = Optimising("own", ranges=ranges.parse(inputs))
    for state in (start, start.tell(None)):
        assert not empty_frames(charts(opened("bayesian", state)))
    valued = charts(opened("bayesian", start.tell(3)))
    assert all(trace.get("name") != "note" for figure in valued.values() for trace in figure["data"])
    assert valued.keys() == charts(opened("bayesian", start)).keys()


def test_the_opening_explains_its_terms():
    assert "[query](#term)" in opening(open_page("uncertainty"))
