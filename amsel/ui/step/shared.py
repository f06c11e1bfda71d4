"""Figures that visitors share. A class that follows one link goes through the same states, so each is drawn once."""

from collections.abc import Callable

import msgspec

from amsel._util import documents
from amsel._util.caching import Memo
from amsel.figures.style import Figure, to_json
from amsel.simulation.scene import Scene

MOST = 120  # of each kind; one takes about 100 KB

_figures = Memo()


def figure(draw: Callable[[Scene], Figure], run: Scene) -> Figure | msgspec.Raw:
    """A run with a table or a typed query is never kept."""
    if not run.linkable or any(seen.by == "typed" for seen in run.queries):
        return draw(run)
    return _figures.get(
        draw.__name__, documents.dump("run", run), lambda: msgspec.Raw(to_json(draw(run))), MOST
    )
