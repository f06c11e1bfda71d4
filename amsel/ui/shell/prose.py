"""The only way by which words reach a page.

Streamlit reads them as Markdown, and they may come from a link or a file. So every string is escaped, unless it is
`Markup`, which only a template in the source can make.
"""

from collections.abc import Mapping, Sequence
from typing import Any, LiteralString

import streamlit as st

from amsel.figures import glossary, latex, text
from amsel.formulas import expressions
from amsel.ui.shell import scripts


class Markup(str):
    """Markdown in which all plain text is escaped. Any operation on it gives a plain string again."""


def escaped(words: str) -> Markup:
    return words if isinstance(words, Markup) else Markup(text.markdown(words))


def markup(template: LiteralString, *values: str) -> Markup:
    """Markdown, with one of the `values` for each {}."""
    return Markup(template.format(*map(escaped, values)))


def bold(words: str | None) -> Markup:
    return markup("**{}**", words) if words and words.strip() else Markup()


def explained(words: str) -> Markup:
    """With each term of the glossary as a link, which `static/terms.js` explains on a tap or a hover."""
    pieces = []
    for piece, is_term in glossary.split(words):
        written = text.markdown(piece, trim=False)
        pieces.append(f"[{written}](#term)" if is_term else written)
    return Markup("".join(pieces))


def _joined(parts: Sequence[str | None]) -> str:
    return " ".join(escaped(part) for part in parts if part)


def say(*parts: str | None, **layout: Any) -> None:
    """A paragraph of those parts that are not empty."""
    st.markdown(_joined(parts), **layout)


def sentence(key: str, before: str = "", bold: str = "", after: str = "") -> None:
    """A paragraph that can be a live part. A script writes it as plain text, and marks its terms."""
    scripts.mount(
        "sentence", key, {"before": glossary.split(before), "bold": bold, "after": glossary.split(after)}
    )


def caption(*parts: str | None) -> None:
    st.caption(_joined(parts))


def error(words: str) -> None:
    st.error(escaped(words))


def notes(lines: Sequence[str], most: int = 12) -> None:
    """A list of sentences."""
    shown = [*lines[:most], f"… and {len(lines) - most:,} more"] if len(lines) > most else lines
    if shown:
        st.caption("\n".join(markup("- {}", line) for line in shown))


def table(rows: Sequence[Mapping[str, str]]) -> None:
    """A small table of texts."""
    if rows:
        cells = [{text.markdown(name): text.markdown(cell) for name, cell in row.items()} for row in rows]
        st.table(cells, hide_index=True, border="horizontal")


def formula(typed: str) -> None:
    st.latex(latex.latex(expressions.parse(typed)))
