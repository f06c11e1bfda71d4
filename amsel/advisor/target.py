"""The column to be measured: numbers or two classes, with rows that are pending, failed or beyond a limit."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from amsel._util.checks import Array
from amsel._util.remedies import remedy
from amsel._util.words import listing
from amsel.tables import Column, Table, cells, layout

KINDS = {"auto": "As it looks", "numbers": "Numbers", "classes": "Two classes"}
FEWEST_FOR_CLASSES = 5  # numbers that take two values only are classes from this many on
_ALSO_LABELS = ("none", "-", "–", "—")  # elsewhere these mean "missing"
_SHARE_OF_LIMIT = {"<": 0.5, "≤": 0.5, ">": 1.0, "≥": 1.0}


class Placeholder(ValueError):
    """A word among a target's numbers, which may mean "still to measure" or "failed"."""

    def __init__(self, name: str, row: int, word: str) -> None:
        self.word = word
        super().__init__(
            f"Row {row + 1}, column '{name}' holds '{word[:40]}', which is not a number like the others. "
            + remedy(
                "If that means still to measure, give it as --missing; if the row failed, as --failed. If it is a "
                "class, give --kind classes. Else correct it.",
                "Say what it means, or correct it in the file.",
            )
        )


@dataclass(frozen=True, eq=False)
class Target:
    """`y` is NaN where not measured. `classes` has the labels met so far, and y indexes them. `times` are written
    as 1:10, and held as hours. The rows `bounded` give only a limit."""

    name: str
    y: Array
    classes: tuple[str, ...] | None = None
    unit: str = ""
    times: bool = False
    failed: frozenset[int] = frozenset()
    bounded: tuple[int, ...] = ()


def read(
    table: Table, name: str, typed: Mapping[int, str | None], kind: str, failed: Collection[str]
) -> Target:
    """`typed` replaces cells, by row index: its numbers have a decimal point, "" is not measured, and None is
    skipped. So are the cells that hold a word of `failed`."""
    column = table.column(name)
    if table.short_row and column is not table.columns[-1]:
        raise layout.too_few_cells(table.short_row)
    texts = column.texts.copy()
    lost = np.isin(np.strings.lower(texts), [word.lower() for word in failed])
    limits = [
        row for sign in _SHARE_OF_LIMIT for row in np.flatnonzero(np.strings.startswith(texts, sign)).tolist()
    ]
    shares = {
        row: _SHARE_OF_LIMIT[texts[row][0]] for row in limits if kind != "classes" and _is_numeric(texts[row])
    }
    texts[list(shares)] = [_without_sign(texts[row]) for row in shares]
    texts[lost] = ""
    texts[[row for row in typed if np.isnan(column.values[row])]] = ""
    alone = Table([column.name], texts[:, None], table.missing, table.mark, lines=table.lines)
    found = _interpreted(alone, {row: text or "" for row, text in typed.items()}, kind, shares)
    skipped = {row for row, text in typed.items() if text is None}
    return replace(found, failed=frozenset(set(np.flatnonzero(lost).tolist()) - set(typed) | skipped))


def _interpreted(alone: Table, typed: Mapping[int, str], kind: str, shares: Mapping[int, float]) -> Target:
    """From a table of the target alone. A row of `shares` holds a limit, and counts as that share of it."""
    (column,), name = alone.columns, alone.names[0]
    if column.kind == "date":
        raise ValueError(f"Column '{name}' holds dates. Choose a target of numbers or two classes.")
    words = {int(row): column.texts[row] for row in np.flatnonzero(np.isnan(column.values) & ~column.missing)}
    words |= {row: text for row, text in typed.items() if text and not _is_numeric(text)}
    given = [*column.texts[~np.isnan(column.values)][:1000].tolist(), *typed.values()]
    if (
        words
        and kind != "classes"
        and (column.kind == "number" or kind == "numbers" or any(map(_is_numeric, given)))
    ):
        raise Placeholder(name, *min(words.items()))
    if words or column.kind == "text":
        return _labels(alone, name, typed)

    y = alone.numbers(name).copy()
    y[list(shares)] *= list(shares.values())
    y[list(typed)] = [_typed_value(text) for text in typed.values()]
    bounded = sorted(
        {
            *(shares.keys() - typed.keys()),
            *(row for row, text in typed.items() if text[:1] in _SHARE_OF_LIMIT),
        }
    )
    seen, first = y[~np.isnan(y)], next(filter(None, given), "")
    values, unit, times = np.unique(seen), cells.readings(first)[1], bool(cells.hours([first]))
    if kind == "classes" or (
        kind == "auto" and len(values) == 2 and len(seen) >= FEWEST_FOR_CLASSES and not bounded
    ):
        classes = _at_most_two(name, [f"{value:.15g}" for value in values])
        return Target(name, np.where(np.isnan(y), y, np.searchsorted(values, y)), classes, unit, times)
    return Target(name, y, None, unit, times, bounded=tuple(bounded))


def _without_sign(text: str) -> str:
    return text.lstrip("<>≤≥= ") if text[:1] in _SHARE_OF_LIMIT else text


def _is_numeric(text: str) -> bool:
    return cells.is_number(_without_sign(text)) or bool(cells.hours([text]))


def _typed_value(text: str) -> float:
    if hours := cells.hours([text]):
        return hours[text]
    return float(_without_sign(text) or "nan") * _SHARE_OF_LIMIT.get(text[:1], 1)


def parse(text: str, target: Target, table: Table) -> str:
    """What the user typed, as `read` takes it. A word for "missing" is refused: it may mean failed, or not yet."""
    text = " ".join(text.split())
    if not text:
        return ""
    if text[:1] in _SHARE_OF_LIMIT and _is_numeric(text) and target.classes is None:
        return text[0] + parse(_without_sign(text), target, table)
    values, unit = cells.readings(text)
    measured = not np.isnan(target.y).all()
    numeric = measured and all(map(cells.is_number, target.classes or ()))
    codes = {value for code in table.missing for value in cells.readings(code)[0].values()}
    if text.lower() not in _ALSO_LABELS and (
        cells.is_missing(text) or text in table.missing or codes & {*values.values()}
    ):
        raise ValueError(f"'{text[:40]}' stands for a missing value. Is there a result for this row?")
    if cells.hours([text]) and (target.times or not measured):
        return text
    if target.times and measured:
        raise ValueError(f"'{text[:40]}' is not a time like the others. Type it as 1:10 or 1:10:30.")
    if values and unit in ("", target.unit) and (numeric or not measured):
        mark = table.mark
        if len(set(values.values())) > 1 and "e" not in text.lower() and ("," in text) != (mark == ","):
            raise ValueError(
                f"'{text}' could have a decimal mark or a thousands separator. "
                f"Type {text}0 or {text.replace(',', '').replace('.', '')}."
            )
        return f"{values.get(',' if ',' in text and mark == ',' else '.', next(iter(values.values()))):.15g}"
    if values and not unit and target.classes and len(target.classes) == 1 and not numeric:
        raise ValueError(
            f"'{text}' is a number, but the target holds the class '{target.classes[0]}'. If that was no class, "
            "undo it."
        )
    if numeric or (not measured and text[0].isdigit()):
        raise ValueError(f"'{text[:40]}' is not a number. Type one, as 12.5 or <0.1.")
    return text


def as_cell(text: str, target: Target, mark: str | None) -> str:
    """A typed value, written as the column's other cells are."""
    if not cells.is_number(_without_sign(text)):
        return text
    return f"{text.replace('.', ',') if mark == ',' else text} {target.unit}".strip()


def as_typed(column: Column, row: int) -> str:
    """A cell, as the user would type it."""
    text, value = column.texts[row], column.values[row]
    if text[:1] in _SHARE_OF_LIMIT and _is_numeric(text):
        return text[0] + _without_sign(text).replace(",", ".")
    return text if np.isnan(value) or cells.hours([text]) else f"{value:.15g}"


def _labels(table: Table, name: str, typed: Mapping[int, str]) -> Target:
    column = table.column(name)
    texts, missing = column.texts.tolist(), column.missing.copy()
    for row, text in typed.items():
        texts[row], missing[row] = text, not text
    keys = np.array([" ".join(text.casefold().split()) for text in texts], dtype="T")
    others = len(set(keys[~missing].tolist()))
    for word in _ALSO_LABELS:
        # Beside two other labels, only "none" in lower case is a third; "None" is how Python writes a gap.
        if word not in table.missing and (others < 2 or (word == "none" and word in texts)):
            missing &= keys != word
    spelled = {
        key: text
        for key, text, gap in reversed(list(zip(keys.tolist(), texts, missing, strict=True)))
        if not gap
    }
    order = sorted(spelled)
    classes = _at_most_two(column.name, [spelled[key] for key in order])
    return Target(column.name, np.where(missing, np.nan, np.isin(keys, order[1:])), classes)


def _at_most_two(name: str, labels: list[str]) -> tuple[str, ...]:
    if len(labels) > 2:
        listed = listing([f"'{label[:20]}'" for label in labels], 5)
        raise ValueError(
            f"Column '{name}' has {len(labels):,} classes: {listed}. A target is numbers or two classes; "
            "correct or merge the others."
        )
    return tuple(labels)
