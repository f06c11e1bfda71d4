"""Figures that visitors share. A class that follows one link goes through the same states, so each is drawn once."""

from collections.abc import Callable

import msgspec

from amsel._util import documents
from amsel._util.caching import Shelf
from amsel.figures.style import Figure, to_json
from amsel.simulation.scene import Scene
from amsel.ui.shell.keeping import digest

MOST_BYTES = 24_000_000  # a figure takes about 100 KB

_figures = Shelf(MOST_BYTES)


def figure(draw: Callable[[Scene], Figure], run: Scene) -> Figure | msgspec.Raw:
    """A run with a table or a typed query is never kept."""
    if not run.linkable or run.typed:
        return draw(run)
    key = draw.__name__, digest(documents.dump("run", run))
    return msgspec.Raw(_figures.get(key, lambda: to_json(draw(run)).encode()))
