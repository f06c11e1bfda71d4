"""A parsed formula as LaTeX. A name is reduced to its letters and digits, so it can hold no command."""

import re

from amsel.formulas.expressions import Node

_BINDING = {"+": 1, "-": 1, "negative": 1, "*": 2, "/": 3, "^": 3}  # anything else binds at 4
_GREEK = re.compile("alpha|beta|gamma|delta|theta|kappa|lambda|mu|rho|sigma|tau|phi|omega")


def latex(node: Node, binding: int = 0) -> str:
    """In brackets, if it binds less tightly than `binding`."""
    written = _written(node)
    return rf"\left({written}\right)" if _BINDING.get(node.kind, 4) < binding else written


def _written(node: Node) -> str:
    match node.kind, node.arguments:
        case "number", _:
            return r"\pi " if node.text == "pi" else rf"\mathrm{{{node.text}}}"
        case "name", _:
            return _name(node.text)
        case "negative", (a,):
            return f"-{latex(a, 2)}"
        case (("+" | "-") as sign, (a, b)):
            return f"{latex(a)} {sign} {latex(b, 2)}"
        case "*", (a, b):
            return rf"{latex(a, 1 if a.kind == 'negative' else 2)} \cdot {latex(b, 2)}"
        case "/", (a, b):
            return rf"\frac{{{latex(a)}}}{{{latex(b)}}}"
        case "^", (a, b):
            return f"{{{latex(a, 4)}}}^{{{latex(b)}}}"
        case "sqrt", (a,):
            return rf"\sqrt{{{latex(a)}}}"
    return rf"\operatorname{{{node.kind}}}\left({', '.join(map(latex, node.arguments))}\right)"


def _name(name: str) -> str:
    if _GREEK.fullmatch(name):
        return f"\\{name} "
    if match := re.fullmatch(r"([A-Za-z])(?:_([A-Za-z0-9]+)|([0-9]*))", name):
        return f"{match[1]}_{{{match[2] or match[3]}}}" if len(name) > 1 else name
    return r"\text{" + re.sub(r"[^\w()/.-]|_", " ", name) + "}"
