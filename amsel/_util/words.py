"""Numbers as the pages say them, and as people type them."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

_PI = re.compile(r"([-+]?)\s*(?:(\d*\.?\d+)\s*\*?\s*)?(?:pi|π)(?:\s*/\s*([1-9]\d*))?", re.IGNORECASE)


def percent(probability: float) -> str:
    """Never rounds a doubt to 0% or 100%."""
    if probability > 0.999:
        return "> 99.9%"
    return "< 0.1%" if probability < 0.001 else f"{100 * probability:.1f}%"


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def place(x: Sequence[float] | Any, digits: int = 6) -> str:
    listed = ", ".join(f"{value:.{digits}g}" for value in x)
    return f"x = {listed}" if len(x) == 1 else f"x = ({listed})"


def decimals(span: float, places: int = 4) -> int:
    """The decimals that show `places` digits beyond the leading one of a range's `span`."""
    return places - math.floor(math.log10(span))


def coordinate(value: float, span: float, places: int = 4) -> str:
    """A position as text, to a precision that follows its range and not its own size."""
    return f"{round(float(value), decimals(span, places)) + 0.0:.15g}"


def multiple_of_pi(text: str) -> float | None:
    """The value of a text such as `-pi`, `2*pi` or `3π/2`."""
    if not (match := _PI.fullmatch(text.strip().replace("−", "-"))):
        return None
    sign, factor, divisor = match.groups()
    return float(sign + (factor or "1")) * math.pi / float(divisor or 1)


def listing(items: Sequence[str], most: int) -> str:
    """The first few, with commas."""
    return ", ".join(items if len(items) <= most else [*items[:most], "…"])


def distinct(names: Sequence[str]) -> list[str]:
    """A name that has come before gets a number, as in "line (2)"."""
    found: list[str] = []
    for name in names:
        numbered = (f"{name} ({number})" for number in itertools.count(2))
        found.append(
            next(each for each in numbered if each not in (*names, *found)) if name in found else name
        )
    return found


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
