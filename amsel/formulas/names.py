"""Which of a formula's names stand for inputs. An input's title often has a unit, which a formula may leave out."""

import re
from collections.abc import Collection, Iterable

_CONCENTRATION = re.compile(r"\[([^\]]+)\](?!\w)")  # as chemists write one: [S]
_START_OF_UNIT = re.compile(r"[(\[/,%°]| in ")


def without_unit(title: str) -> str:
    """S, for titles such as `S (mM)`, `S [mM]`, `[S] (mM)`, `S/mM`, `S, mM` and `S in mM`."""
    if concentration := _CONCENTRATION.match(title):
        return concentration[1].strip()
    return _START_OF_UNIT.split(title, maxsplit=1)[0].strip()


def with_unit(name: str, titles: Iterable[str]) -> list[str]:
    """The titles that are this name and a unit."""
    return [title for title in titles if without_unit(title) == name]


def matched(names: Iterable[str], titles: Collection[str], ranged: Collection[str] = ()) -> dict[str, str]:
    """Each name that stands for an input, with that input's title.

    An exact match wins, and a lone input can be called x. Any other name matches the one title that adds a unit to
    it, unless it is `ranged`: a name that was given a range is meant as a parameter.
    """
    found = {}
    for name in names:
        if name in titles:
            found[name] = name
        elif name == "x" and len(titles) == 1:
            found[name] = next(iter(titles))
        elif name not in ranged and len(alike := with_unit(name, titles)) == 1:
            found[name] = alike[0]
    return found
