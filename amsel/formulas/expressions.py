"""A formula's text, parsed into a tree of fixed operations. Nothing in it is run as code.

sum = product {(+ | -) product}    product = signed {(* | /) signed}
signed = (+ | -) signed | atom [^ signed]    atom = number | name | function(sum, …) | (sum)
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import erf

MOST_CHARACTERS = 1000
MOST_DEPTH = 40

OPERATORS: dict[str, Any] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
OPERATORS["negative"] = np.negative
_OF_NUMPY = "exp log log2 log10 sqrt abs sin cos tan sinh cosh tanh arcsin arccos arctan"
FUNCTIONS: dict[str, Any] = {name: getattr(np, name) for name in _OF_NUMPY.split()}
FUNCTIONS |= {"ln": np.log, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "erf": erf}
FUNCTIONS |= {"min": np.minimum, "max": np.maximum, "pow": np.power}

_SPELLINGS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "π": "pi"}
_TOKEN = re.compile(
    r"(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)|(?P<name>`[^`]+`|[^\W\d²³][^\W²³]*)|(?P<sign>\*\*|\S)"
)


@dataclass(frozen=True)
class Node:
    """A leaf has the `kind` "number" or "name", and a `text`. Any other node is an operation on its `arguments`."""

    kind: str
    text: str = ""
    arguments: tuple["Node", ...] = ()
    depth: int = 1

    @property
    def names(self) -> tuple[str, ...]:
        """In the order in which they first appear."""
        below = (name for argument in self.arguments for name in argument.names)
        return (self.text,) if self.kind == "name" else tuple(dict.fromkeys(below))

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        if self.kind == "name":
            return values[self.text]
        if self.kind == "number":
            return np.pi if self.text == "pi" else float(self.text)
        operation = OPERATORS.get(self.kind) or FUNCTIONS[self.kind]
        return operation(*(argument.evaluate(values) for argument in self.arguments))


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str
    start: int
    end: int


def _tokens(text: str) -> list[_Token]:
    """A leading `y =` is dropped, and a last token marks the end."""
    found = [
        _Token(match.lastgroup or "", _SPELLINGS.get(match[0], match[0]), *match.span())
        for match in _TOKEN.finditer(text)
    ]
    named = len(found) > 1 and found[0].kind == "name" and found[1].text == "="
    return [*(found[2:] if named else found), _Token("end", "", len(text), len(text))]


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = _tokens(text)
        self.nesting = 0

    def fault(self, cause: str, token: _Token | None = None) -> ValueError:
        at = (token or self.tokens[0]).start
        return ValueError(
            f"The formula cannot be read at ▶ in “{self.text[:at][-30:]}▶{self.text[at:][:30]}”. {cause}"
        )

    def take(self, *signs: str) -> str | None:
        if self.tokens[0].kind != "name" and self.tokens[0].text in signs:
            return self.tokens.pop(0).text
        return None

    def close(self, sign: str) -> None:
        if self.take(sign) is not None:
            return
        if self.tokens[0].kind in ("name", "number") or self.tokens[0].text == "(":
            raise self.fault("Write * for a product, and put a name with spaces in `backticks`.")
        raise self.fault(f"Write {'a closing bracket' if sign else 'an operator (+ - * / ^)'} here.")

    def node(self, kind: str, *arguments: Node) -> Node:
        depth = 1 + max(argument.depth for argument in arguments)
        if depth > MOST_DEPTH:
            raise self.fault(f"It is more than {MOST_DEPTH} operations deep. Simplify it.")
        return Node(kind, "", arguments, depth)

    def chain(self, operand: Callable[[], Node], *signs: str) -> Node:
        left = operand()
        while sign := self.take(*signs):
            left = self.node(sign, left, operand())
        return left

    def sum(self) -> Node:
        return self.chain(lambda: self.chain(self.signed, "*", "/"), "+", "-")

    def signed(self) -> Node:
        self.nesting += 1
        if self.nesting > MOST_DEPTH:
            raise self.fault(f"It is more than {MOST_DEPTH} brackets deep. Simplify it.")
        if sign := self.take("+", "-"):
            node = self.node("negative", self.signed()) if sign == "-" else self.signed()
        else:
            node = self.atom()
            if self.take("^"):
                node = self.node("^", node, self.signed())
            elif raised := self.take("²", "³"):
                node = self.node("^", node, Node("number", "2" if raised == "²" else "3"))
        self.nesting -= 1
        return node

    def atom(self) -> Node:
        if self.take("("):
            node = self.sum()
            self.close(")")
            return node
        if self.tokens[0].kind not in ("name", "number"):
            raise self.fault("Write a number, a name or an opening bracket here.")
        token = self.tokens.pop(0)
        if token.kind == "number" or token.text == "pi":
            return Node("number", token.text)
        if not self.take("("):
            if token.text in FUNCTIONS:
                raise self.fault(f"Give the function its argument in round brackets: {token.text}(…).", token)
            return Node("name", token.text.strip("`"))
        if token.text not in FUNCTIONS:
            raise self.fault(
                f"'{token.text}' is no function. Write * for a product, or use: {', '.join(FUNCTIONS)}.",
                token,
            )
        arguments = [self.sum()]
        while self.take(","):
            arguments.append(self.sum())
        self.close(")")
        if len(arguments) != (needed := FUNCTIONS[token.text].nin):
            raise self.fault(
                f"Give {token.text} {'one argument' if needed == 1 else 'two arguments'}.", token
            )
        return self.node(token.text, *arguments)


@lru_cache(maxsize=256)
def parse(text: str) -> Node:
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"The formula has {len(text):,} characters. Use at most {MOST_CHARACTERS:,}.")
    parser = _Parser(text)
    tree = parser.sum()
    parser.close("")
    return tree


def quoted(name: str) -> str:
    """As a formula must write it."""
    return name if name.isidentifier() and name not in (*FUNCTIONS, "pi", "π") else f"`{name}`"


def substituted(text: str, replacements: Mapping[str, str]) -> str:
    """The formula with other text in place of these names."""
    tokens = _tokens(text)
    parts = []
    done = tokens[0].start
    for token, following in pairwise(tokens):
        if token.kind == "name" and token.text.strip("`") in replacements and following.text != "(":
            parts += [text[done : token.start], replacements[token.text.strip("`")]]
            done = token.end
    return "".join([*parts, text[done:]])
