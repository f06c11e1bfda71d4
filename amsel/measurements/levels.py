"""The levels of a column of words."""

import re
from collections import Counter
from collections.abc import Collection
from unicodedata import normalize

import numpy as np

from amsel._util.checks import Array
from amsel.tables import cells


def keys(texts: list[str], missing: Collection[str] = ()) -> list[str]:
    """For each cell, a key that is the same for all cells of its level, or "" for a gap. The user has named the words
    in `missing`. Spellings that differ in letter case are one level, unless several of them recur, as AA and Aa do."""
    counts = Counter(texts)
    gaps = _gaps(counts) | ({*missing} - {"none"})  # as a missing value, "none" says that there is none
    spelled = {text: "" if text in gaps else " ".join(normalize("NFKC", text).split()) for text in counts}
    loose = {text: text.casefold().removesuffix(".") for text in spelled.values()}
    recurring = Counter(
        loose[text] for text, count in Counter(map(spelled.__getitem__, texts)).items() if count > 1
    )
    key = {given: loose[text] if recurring[loose[text]] == 1 else text for given, text in spelled.items()}
    return [key[text] for text in texts]


def read(texts: list[str], missing: Collection[str]) -> tuple[tuple[str, ...], Array]:
    """The levels in alphabetical order, each in its commonest spelling; and each cell's index in them, or NaN."""
    own = keys(texts, missing)
    counts = Counter(zip(own, texts, strict=True))
    spelled = {key: text for (key, text), _ in reversed(counts.most_common()) if key}
    codes = {key: code for code, key in enumerate(sorted(spelled, key=lambda key: (key.casefold(), key)))}
    return tuple(spelled[key] for key in codes), np.array([codes.get(key, np.nan) for key in own], float)


def _gaps(counts: Counter[str]) -> set[str]:
    """The words for "missing" that cannot be levels. Na is sodium, NA may be a code like EU, and a dash a control."""
    others = [text for text in counts if not cells.is_missing(text)]

    def can_be_level(word: str) -> bool:
        if word in ("NA", "na"):
            return any(re.fullmatch("[A-Z]{2}" if word == "NA" else "[a-z]{2}", other) for other in others)
        if word.lower() in ("null", *cells.DASHES):
            return counts[word] > 1 or len(others) < 2
        return word == "Na" or word.lower() == "none"

    return {text for text in counts if cells.is_missing(text) and not can_be_level(text)}
