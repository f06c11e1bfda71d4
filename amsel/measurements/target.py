"""The column to be measured: numbers or two classes, with rows that are pending, failed or beyond a limit."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from amsel._util.checks import Array
from amsel._util.remedies import remedy
from amsel._util.words import listing
from amsel.measurements import levels, replicates
from amsel.measurements.replicates import Numbering
from amsel.tables import Column, Table, cells, layout
from amsel.tables.cells import LIMIT_SIGNS, without_limit_sign
from amsel.tables.files import MAX_ROWS

KINDS = {"auto": "As it looks", "numbers": "Numbers", "classes": "Two classes"}
LIMITS = "A value below a limit near 0 counts as half the limit, and any other as its limit"
FEWEST_FOR_CLASSES = 5  # numbers that take two values only are classes from this many on
_ALSO_LABELS = ("none", "-", "–", "—")  # elsewhere these mean "missing"


class Placeholder(ValueError):
    """A word among a target's numbers, which may mean "still to measure" or "failed"."""

    def __init__(self, cell: str, word: str) -> None:
        self.word = word
        super().__init__(
            f"{cell} holds '{word[:40]}', which is not a number like the others. "
            + remedy(
                "If that means still to measure, give it as --missing; if the row failed, as --failed. If it is a "
                "class, give --kind classes. Else correct it.",
                "Say what it means, or correct it in the file.",
            )
        )


@dataclass(frozen=True, eq=False)
class Target:
    """`y` has a value for each cell, as `Numbering` counts them, and is NaN where not measured. `classes` has the
    labels met so far, and y indexes them. `times` are the texts such as 1:10, which y holds as hours. The cells
    `bounded` give only a limit."""

    name: str
    y: Array
    classes: tuple[str, ...] | None = None
    unit: str = ""
    times: tuple[str, ...] = ()
    failed: frozenset[int] = frozenset()
    bounded: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class _Alone(Table):
    """A target's cells in one column, so that replicates get one reading. Messages name the user's row and column."""

    numbering: Numbering = field(kw_only=True)

    def cell_name(self, row: int, name: str) -> str:
        return super().cell_name(self.numbering.row(row), self.numbering.column(row))


def read(
    table: Table, numbering: Numbering, typed: Mapping[int, str | None], kind: str, failed: Collection[str]
) -> Target:
    """`typed` overrides cells of the file: with a number that has a decimal point, a label, "" for not measured, or
    None for skipped. A cell that holds a word of `failed` is skipped too."""
    columns = [table.column(name) for name in numbering.columns]
    if len(table) * len(columns) > MAX_ROWS:
        raise ValueError(f"The target has more than {MAX_ROWS:,} cells. Keep fewer rows or replicates.")
    if table.short_row and table.columns[-1] not in columns:
        raise layout.too_few_cells(table.short_row)
    texts = np.stack([column.texts for column in columns], axis=1).ravel()
    lost = np.isin(np.strings.lower(texts), [word.lower() for word in failed])
    signed = np.flatnonzero(np.any([np.strings.startswith(texts, sign) for sign in LIMIT_SIGNS], axis=0))
    signs = {int(cell): texts[cell][0] for cell in signed if kind != "classes" and _is_numeric(texts[cell])}
    unread = np.isnan(np.stack([column.values for column in columns], axis=1).ravel())
    texts[list(signs)] = [without_limit_sign(texts[cell]) for cell in signs]
    texts[lost] = ""
    texts[[cell for cell in typed if unread[cell]]] = ""
    title = replicates.title(table, [column.name for column in columns])
    alone = _Alone([title], texts[:, None], table.missing, table.mark, numbering=numbering)
    signs |= {cell: (text or "")[:1] for cell, text in typed.items()}
    found = _interpreted(alone, {cell: text or "" for cell, text in typed.items()}, kind, signs)
    skipped = {cell for cell, text in typed.items() if text is None}
    return replace(found, failed=frozenset(set(np.flatnonzero(lost).tolist()) - set(typed) | skipped))


def _interpreted(alone: Table, typed: Mapping[int, str], kind: str, signs: Mapping[int, str]) -> Target:
    """`signs` has the first character of the cells that may give a limit."""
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
        raise Placeholder(alone.cell_name(min(words), name), words[min(words)])
    if words or column.kind == "text":
        return _labels(alone, name, typed)

    bounded = sorted(row for row, sign in signs.items() if sign in LIMIT_SIGNS)
    y = alone.numbers(name, bounded).copy()
    y[list(typed)] = [_typed_value(text) for text in typed.values()]
    first = next(filter(None, given), "")
    times: tuple[str, ...] = ()
    if cells.is_time(without_limit_sign(first)) and not cells.dilutions(name, given):
        # A typed time is read along with the others: 1:09:15 shows that 59:10 is minutes.
        texts = [without_limit_sign(typed.get(row, text)) for row, text in enumerate(column.texts.tolist())]
        hours = cells.hours(texts)[0]
        y, times = np.array([hours.get(*pair) for pair in zip(texts, y, strict=True)]), tuple(hours)
    highest = np.nanmax(y, initial=-np.inf)
    y[bounded] = [_in_place_of_limit(signs[row], y[row], highest) for row in bounded]
    seen, unit = y[~np.isnan(y)], cells.readings(first)[1]
    values = np.unique(seen)
    if kind == "classes" or (
        kind == "auto" and len(values) == 2 and len(seen) >= FEWEST_FOR_CLASSES and not bounded
    ):
        classes = _at_most_two(name, [f"{value:.15g}" for value in values])
        return Target(name, np.where(np.isnan(y), y, np.searchsorted(values, y)), classes, unit, times)
    return Target(name, y, None, unit, times, bounded=tuple(bounded))


def _in_place_of_limit(sign: str, limit: float, highest: float) -> float:
    """The value that stands for "<0.1" or ">50". A detection limit, which is small beside the other values, is halved.
    Any other limit is taken as it is."""
    is_near_zero = limit > 0 and (highest >= 2 * limit or highest == limit)
    return limit / 2 if sign in "<≤" and is_near_zero else limit


def _is_numeric(text: str) -> bool:
    return cells.is_number(without_limit_sign(text)) or cells.is_time(without_limit_sign(text))


def _typed_value(text: str) -> float:
    text = without_limit_sign(text)
    return cells.hours([text])[0][text] if cells.is_time(text) else float(text or "nan")


def parse(text: str, target: Target, table: Table) -> str:
    """What the user typed, as `read` takes it. A word for "missing" is refused: it may mean failed, or not yet."""
    text = " ".join(text.split())
    if not text:
        return ""
    if text.startswith(LIMIT_SIGNS) and _is_numeric(text) and target.classes is None:
        return text[0] + parse(without_limit_sign(text), target, table)
    values, unit = cells.readings(text)
    measured = not np.isnan(target.y).all()
    numeric = measured and all(map(cells.is_number, target.classes or ()))
    codes = {value for code in table.missing for value in cells.readings(code)[0].values()}
    is_label = text.lower() in _ALSO_LABELS or text == "Na"
    if not is_label and (cells.is_missing(text) or text in table.missing or codes & {*values.values()}):
        raise ValueError(f"'{text[:40]}' stands for a missing value. Is there a result for this row?")
    if not target.times and (dilution := cells.dilutions(target.name, [text])):
        return f"{dilution[text]:.15g}"
    if cells.is_time(text) and (target.times or not measured):
        return _time_like(target.times, text)
    if target.times and measured:
        raise ValueError(f"'{text[:40]}' is not a time like the others. Type it as 1:10 or 1:10:30.")
    if values and unit == "%" and not target.unit and (numeric or not measured):
        return _percentage(float(parse(text.replace("%", ""), target, table)), target)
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


def _time_like(times: tuple[str, ...], text: str) -> str:
    """Beside times that have seconds, it is written in full, so that it shows how it was read."""
    if text.count(":") == 2 or all(time.count(":") == 1 for time in times):
        return text
    minutes, seconds = divmod(round(3600 * cells.hours([*times, text])[0][text]), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _percentage(value: float, target: Target) -> str:
    """Among plain numbers, 35% is 35 or 0.35: whichever is of their size."""
    sizes = np.abs(target.y[~np.isnan(target.y)])
    options = {value, value / 100}
    like = {each for each in options if len(sizes) and sizes.min() / 5 <= abs(each) <= 5 * sizes.max()}
    if "%" in target.name or not len(sizes) or not value:
        like = {value}
    if len(like) != 1:
        raise ValueError(
            f"The other values have no % sign. Type it as they are: {value:g} or {value / 100:g}."
        )
    return f"{like.pop():.15g}"


def as_cell(text: str, target: Target, mark: str | None) -> str:
    """A typed value, written as the column's other cells are."""
    if not cells.is_number(without_limit_sign(text)):
        return text
    return f"{text.replace('.', ',') if mark == ',' else text} {target.unit}".strip()


def as_typed(column: Column, row: int) -> str:
    """A cell, as the user would type it."""
    text, value = column.texts[row], column.values[row]
    if text.startswith(LIMIT_SIGNS) and _is_numeric(text):
        return text[0] + without_limit_sign(text).replace(",", ".")
    return text if np.isnan(value) or cells.is_time(text) else f"{value:.15g}"


def _labels(table: Table, name: str, typed: Mapping[int, str]) -> Target:
    """A target has at most two classes, so its rules differ from those for an input's levels. Letter case is ignored
    even if "Yes" and "yes" both recur, and a word that could be a third class is taken for a gap."""
    column = table.column(name)
    texts, missing = column.texts.tolist(), column.missing.copy()
    for row, text in typed.items():
        texts[row], missing[row] = text, not text
    keys = np.array([" ".join(text.casefold().split()) for text in texts], dtype="T")
    others = len(set(keys[~missing].tolist()))
    in_file = set(levels.keys(column.texts[~column.missing].tolist()))
    if others == 1 < len(in_file):  # A and a
        keys = np.array(levels.keys(texts), dtype="T")
    # Beside two other labels, "None" is how Python writes a gap, and a dash is one unless there is a plus.
    labels = {"none", "Na", *(["-"] if "+" in texts else [])}
    labels |= {text for text in texts if others < 2 and text.lower() in _ALSO_LABELS}
    missing &= ~np.isin(texts, list(labels - set(table.missing)))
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
