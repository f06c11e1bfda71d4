"""A formula typeset on one line, in the HTML that Plotly knows: italic names, and raised and lowered text."""

import re

from amsel.figures import text
from amsel.formulas import expressions
from amsel.formulas.expressions import Node

_BINDING = {"+": 1, "-": 1, "negative": 1, "*": 2, "/": 2, "^": 3}  # anything else binds at 4
THIN_SPACE = "\u2009"  # no line breaks at it


def typeset(formula: str) -> str:
    return _written(expressions.parse(formula))


def _bracketed(node: Node, binding: int) -> str:
    """In brackets, if it binds less tightly than `binding`."""
    return f"({_written(node)})" if _BINDING.get(node.kind, 4) < binding else _written(node)


def _written(node: Node) -> str:
    match node.kind, node.arguments:
        case "number", _:
            return "π" if node.text == "pi" else node.text
        case "name", _:
            return _name(node.text)
        case "negative", (a,):
            return f"−{_bracketed(a, 2)}"
        case (("+" | "-") as sign, (a, b)):
            return f"{_written(a)} {sign.replace('-', '−')} {_bracketed(b, 2)}"
        case "*", (a, b):
            # a / b · c could be read as a / (b c).
            left = f"({_written(a)})" if a.kind == "/" else _bracketed(a, 1 if a.kind == "negative" else 2)
            return f"{left}·{_bracketed(b, 2)}"
        case "/", (a, b):
            return f"{_bracketed(a, 1 if a.kind == 'negative' else 2)} / {_bracketed(b, 3)}"
        case "^", (a, b):
            return f"{_bracketed(a, 4)}<sup>{_written(b).replace(' ', THIN_SPACE)}</sup>"
    return f"{node.kind}({', '.join(map(_written, node.arguments))})"


def _name(name: str) -> str:
    """The rest of a name such as c0, K_d or Vmax is a subscript."""
    if match := re.fullmatch(r"([A-Za-z])(?:_([A-Za-z0-9]+)|([0-9]+|max|min))|([A-Z])([a-z])", name):
        letter, subscript = filter(None, match.groups())
        return f"<i>{letter}</i><sub>{subscript}</sub>"
    return f"<i>{text.plot(name, 20)}</i>"
