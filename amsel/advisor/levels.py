"""The levels of a column of words."""

import re
from collections import Counter
from collections.abc import Collection
from unicodedata import normalize

from amsel.tables import cells


def keys(texts: list[str], missing: Collection[str] = ()) -> list[str]:
    """For each cell, what it shares with the others of its level, or "" for a gap. The user has named the words in
    `missing`. Letter case tells levels apart, as in AA and Aa, unless just one spelling recurs."""
    gaps = _gaps(texts) | ({*missing} - {"none"})  # as a missing value, "none" says that there is none
    spelled = ["" if text in gaps else " ".join(normalize("NFKC", text).split()) for text in texts]
    loose = {text: text.casefold().removesuffix(".") for text in spelled}
    recurring = Counter(loose[text] for text, count in Counter(spelled).items() if count > 1)
    return [loose[text] if recurring[loose[text]] == 1 else text for text in spelled]


def spellings(texts: list[str], missing: Collection[str]) -> dict[str, str]:
    """Each level's commonest, by its key, in alphabetical order."""
    counts = Counter(zip(keys(texts, missing), texts, strict=True))
    spelled = {key: text for (key, text), _ in reversed(counts.most_common()) if key}
    return dict(sorted(spelled.items(), key=lambda pair: (pair[0].casefold(), pair[0])))


def _gaps(texts: list[str]) -> set[str]:
    """The words for "missing" that cannot be levels. Na is sodium, NA may be a code like EU, and a dash a control."""
    counts = Counter(texts)
    others = [text for text in counts if not cells.is_missing(text)]

    def can_be_level(word: str) -> bool:
        if word in ("NA", "na"):
            return any(re.fullmatch("[A-Z]{2}" if word == "NA" else "[a-z]{2}", other) for other in others)
        if word.lower() in ("null", *cells.DASHES):
            return counts[word] > 1 or len(others) < 2
        return word == "Na" or word.lower() == "none"

    return {text for text in counts if cells.is_missing(text) and not can_be_level(text)}
