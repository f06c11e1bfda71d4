"""The column to be measured: numbers, or two classes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from amsel._util.checks import Array
from amsel.tables import Table, cells, layout

KINDS = {"auto": "As it looks", "numbers": "Numbers", "classes": "Two classes"}
FEWEST_FOR_CLASSES = 5  # numbers that take two values only are classes from this many on
_ALSO_LABELS = ("none", "-", "–", "—")  # elsewhere these mean "missing"


@dataclass(frozen=True, eq=False)
class Target:
    """`y` is NaN where not measured. `classes` has the labels met so far, and y indexes them."""

    name: str
    y: Array
    classes: tuple[str, ...] | None = None
    unit: str = ""


def read(table: Table, name: str, typed: Mapping[int, str], kind: str = "auto") -> Target:
    """`typed` replaces cells, by row index. Its numbers have a decimal point, and "" is not measured."""
    column = table.column(name)
    if table.short_row and column is not table.columns[-1]:
        raise layout.too_few_cells(table.short_row)
    words = any(text and not cells.is_number(text) for text in typed.values())
    if column.kind == "date":
        raise ValueError(f"Column '{column.name}' holds dates. Choose a target of numbers or two classes.")
    if column.kind == "text" or words:
        if kind == "numbers":
            raise ValueError(column.problem or f"Column '{column.name}' holds classes. Choose two classes.")
        return _labels(table, name, typed)
    y = table.numbers(name).copy()
    y[list(typed)] = [float(text or "nan") for text in typed.values()]
    seen = y[~np.isnan(y)]
    values = np.unique(seen)
    unit = "" if column.missing.all() else cells.readings(column.texts[(~column.missing).argmax()])[1]
    if kind == "classes" or (kind == "auto" and len(values) == 2 and len(seen) >= FEWEST_FOR_CLASSES):
        classes = _at_most_two(column.name, [f"{value:.15g}" for value in values])
        return Target(column.name, np.where(np.isnan(y), y, np.searchsorted(values, y)), classes, unit)
    return Target(column.name, y, None, unit)


def parse(text: str, target: Target, mark: str | None) -> str:
    """What the user typed, as `read` takes it."""
    text = " ".join(text.split())
    values, unit = cells.readings(text)
    measured = not np.isnan(target.y).all()
    numeric = measured and all(map(cells.is_number, target.classes or ()))
    if not text or (text.lower() not in _ALSO_LABELS and cells.is_missing(text)):
        return ""
    if values and unit in ("", target.unit) and (numeric or not measured):
        if len(set(values.values())) > 1 and "e" not in text.lower() and ("," in text) != (mark == ","):
            raise ValueError(
                f"'{text}' could have a decimal mark or a thousands separator. "
                f"Type {text}0 or {text.replace(',', '').replace('.', '')}."
            )
        return f"{values.get(',' if ',' in text and mark == ',' else '.', next(iter(values.values()))):.15g}"
    if values and not unit and target.classes and len(target.classes) == 1 and not numeric:
        raise ValueError(
            f"'{text}' is a number, but the target holds the class '{target.classes[0]}'. If that was no class, "
            "undo it, and use Skip for a row that failed."
        )
    if numeric or (not measured and text[0].isdigit()):
        raise ValueError(f"'{text[:40]}' is not a number. Type one, as 12.5, or leave the field empty.")
    return text


def as_cell(text: str, target: Target, mark: str | None) -> str:
    """A typed value, written as the column's other cells are."""
    if not cells.is_number(text):
        return text
    return f"{text.replace('.', ',') if mark == ',' else text} {target.unit}".strip()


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
        listed = ", ".join(f"'{label[:20]}'" for label in labels[:5]) + (", …" if len(labels) > 5 else "")
        raise ValueError(
            f"Column '{name}' has {len(labels):,} classes: {listed}. A target is numbers or two classes; "
            "correct or merge the others."
        )
    return tuple(labels)
