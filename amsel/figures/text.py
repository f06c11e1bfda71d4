"""Users' text, made harmless for each place that would interpret it, and the marking of terms."""

import html
import re

from amsel._util import words

# Signs that mean nothing in Markdown on their own stay, since a screen reader spells out a label's backslashes.
_MARKS = re.compile(r"[!#$&*+\-.<=>@\[\\\]^_`{|}~]|:(?! )|(?<=\d)\)")


def markdown(text: str, trim: bool = True) -> str:
    """For labels, captions and messages. A word joiner keeps addresses and :shortcodes: from being recognised."""
    one_line = re.sub(r"\s+", " ", text.strip() if trim else text)
    escaped = _MARKS.sub(lambda match: "\\" + match[0], one_line)
    return re.sub(
        r"(\\:(?=\S)|\\@|www(?=\\\.)|\\-(?=\\[->])|\\<(?=\\-))", "\\1\u2060", escaped, flags=re.IGNORECASE
    )


def term(word: str) -> str:
    """A term of the glossary, within a figure's text. The dashboard explains it on a tap or a hover."""
    return f'<span style="cursor:help">{word}</span>'


def plot(text: str, width: int = 60) -> str:
    """For Plotly, which renders a subset of HTML and fills in %{…}."""
    return html.escape(words.shortened(text, width), quote=False).replace("%{", "%\u2060{")
