"""About how much memory a value keeps alive."""

import gc
import sys

import numpy as np


def footprint(value: object, counted: set[int] | None = None) -> int:
    """In bytes, with its cached work. It leaves out the objects whose ids are `counted`, and adds its own to those.

    Functions and classes are left out too, since they lead to the whole program.
    """
    counted = set() if counted is None else counted
    total, waiting = 0, [value]
    while waiting:
        each = waiting.pop()
        if id(each) not in counted and not callable(each):
            counted.add(id(each))
            total += sys.getsizeof(each)
            waiting += [each.base] if isinstance(each, np.ndarray) else gc.get_referents(each)
    return total
