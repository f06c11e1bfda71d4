"""The text of a cell as a number or a date."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from amsel._util.checks import LARGEST, Array
from amsel._util.words import multiple_of_pi

DASHES = ("-", "--", "–", "—")
MISSING = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "missing", "?", ".", *DASHES}
LIMIT_SIGNS = ("<", "≤", ">", "≥")

_SIGNS = str.maketrans({"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
_NUMBER = re.compile(
    r"(?P<sign>[-+(]?) ?(?P<before>[$€£¥]?) ?(?P<late>-?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)"
    r"(?P<exponent>[eE][-+]?\d+)? ?(?P<after>[%‰$€£¥]|[°µ]?[A-Za-z]{0,5}(?:/[A-Za-z]{1,3})?[²³]?)(?P<close>\)?)",
    re.ASCII,
)
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(([,' ]\d{3})+|(,\d\d)+,\d{3}))(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"),
}
_DATE = re.compile(
    r"(\d{4}[-/]\d\d?([-/]\d\d?)?|\d{4}\.\d\d?\.\d\d?|\d\d?([-/.]) ?\d\d?\3 ?\d\d(\d\d)?"
    r"|(\d\d?\.?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[- ](\d\d?,? )?\d\d(\d\d)?)"
    r"(,?[ T]\d\d?:\d\d.{0,16})?",
    re.IGNORECASE,
)
_SHORT_YEAR = re.compile(r"(?:\d\d?[-/. ]+\w+|[A-Za-z]+\.?[- ]\d\d?)[-/., ]+(\d\d)(?![\d:])")
_TIME = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_PLAIN = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?|1:[0-9]+")  # the commonest values, and dilutions
_DILUTION = re.compile(r"1:([1-9]\d{0,11})")


def first_filled(row: list[str]) -> str:
    return next(filter(None, row), "")


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def without_limit_sign(text: str) -> str:
    return text.lstrip("<>≤≥= ") if text.startswith(LIMIT_SIGNS) else text


def is_number(text: str) -> bool:
    """A number without letters for a unit, so that a name such as "2nd" is not one."""
    values, unit = readings(text)
    return bool(values) and not unit.isalpha()


def is_value(text: str) -> bool:
    text = without_limit_sign(text)
    return bool(_PLAIN.fullmatch(text) or readings(text)[0] or _DATE.fullmatch(text) or is_time(text))


def is_time(text: str) -> bool:
    return bool(_TIME.fullmatch(text))


def readings(text: str) -> tuple[dict[str, float], str]:
    """The value under each decimal mark that can read `text`, and the unit written beside it."""
    match = _NUMBER.fullmatch(text.strip().translate(_SIGNS).removeprefix("'")) if len(text) < 64 else None
    if not match or (match["sign"] == "(") != bool(match["close"]):
        return {}, ""
    sign, values = -1 if match["sign"] in ("-", "(") or match["late"] else 1, {}
    for mark, pattern in _DIGITS.items():
        if pattern.fullmatch(match["digits"]):
            plain = re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", ".")
            if abs(value := sign * float(plain + (match["exponent"] or ""))) <= LARGEST:
                values[mark] = value
    return values, match["before"] + match["after"]


def typed_number(text: str) -> float:
    """With a decimal point, or with a decimal comma that cannot be a thousands separator; or a multiple of pi."""
    if not text.strip():
        raise ValueError("The field is empty. Type a value first.")
    if angle := multiple_of_pi(text):
        return angle
    values, unit = readings(text)
    options = {values["."]} if "." in values and "," not in text else set(values.values())
    if unit or len(options) != 1:
        raise ValueError(f"'{text.strip()[:40]}' is not one plain number. Type it as 12.5 or 1250.")
    return options.pop()


def marks_shown(read: Iterable[dict[str, float]]) -> set[str]:
    """The marks for which some cell can be read in that way alone: 1,5 shows a comma; 1,500 shows nothing."""
    return {next(iter(values)) for values in read if len(values) == 1}


def numbers(texts: list[str], mark: str | None) -> tuple[dict[str, float], list[str]]:
    """Read distinct texts. `mark` settles those that nothing in the column does.

    Returns the values of the texts that are numbers in the column's unit, and the ambiguous texts.
    """
    read = {text: reading for text in texts if (reading := readings(text))[0]}
    shown = marks_shown(values for values, _ in read.values())
    mark = mark if not shown else shown.pop() if len(shown) == 1 else None
    units = Counter(unit for _, unit in read.values())
    unit = units.most_common(1)[0][0] if units else ""
    values, ambiguous = {}, []
    for text, (options, own_unit) in read.items():
        if own_unit == unit:
            values[text] = options.get(mark or ".", next(iter(options.values())))
            if mark is None and len(set(options.values())) > 1:
                ambiguous.append(text)
    return values, ambiguous


def hours(texts: list[str]) -> tuple[dict[str, float], list[str]]:
    """For the texts that are times, and those in doubt. 59:10 is hours and minutes, but beside 1:09:15 minutes and
    seconds. 8:00 beside 8:30:15 could be either, and is given as hours."""
    parts = {text: list(map(float, text.split(":"))) for text in texts if is_time(text)}
    values = {text: sum(part / 60**i for i, part in enumerate(each)) for text, each in parts.items()}
    short = {text: value for text, value in values.items() if len(parts[text]) == 2}
    if len(short) in (0, len(values)):
        return values, []
    if max(short.values()) < min(24, 3 * max(values[text] for text in values.keys() - short)):
        return values, list(short)
    return values | {text: value / 60 for text, value in short.items()}, []


def after_midnight(hours: Array) -> int | None:
    """The row at which a clock's times start over, if they rise but for that, and do not start at the earliest."""
    steps = np.diff(hours)
    is_clock = np.nanmin(hours) < hours[0] <= np.nanmax(hours) < 24 and 4 * (steps < 0).sum() <= len(steps)
    return int(np.argmax(steps < -12)) + 1 if is_clock and (steps < -12).any() else None


def dilutions(name: str, texts: list[str]) -> dict[str, float]:
    """1:20 is a twentieth beside 1:80, which is no time, and in a column that is named so."""
    values = {text: 1 / int(match[1]) for text in texts if (match := _DILUTION.fullmatch(text))}
    is_named = re.search(r"\bdil|\bratio\b|tit(er|re)", name, re.IGNORECASE)
    has_other_ratios = any(":" in text and text not in values for text in texts)
    return values if (is_named or not all(map(is_time, values))) and not has_other_ratios else {}


def dates(texts: list[str]) -> tuple[dict[str, float], list[str]]:
    """Days since 1970 for the texts that are dates, and those whose day and month, or century, are in doubt."""
    texts = [text for text in texts if _DATE.fullmatch(text)]
    pairs = {text: m for text in texts if (m := re.match(r"(\d\d?)([-/.]) ?(\d\d?)\2", text))}
    day_first = any(int(m[1]) > 12 or m[2] == "." for m in pairs.values())
    month_first = any(int(m[3]) > 12 for m in pairs.values())
    ambiguous = [text for text, m in pairs.items() if int(m[1]) != int(m[3]) and day_first == month_first]
    # "Mar-24" is a month and a year, as spreadsheets show one.
    spelled = [re.sub(r"^([A-Za-z]+)[- ](\d\d)$", r"1 \1 \2", text) for text in texts]
    short = {text: m for text in spelled if (m := _SHORT_YEAR.match(text))}
    years = {int(m[1]) for m in short.values()}
    if {4, 5} <= {year // 10 for year in years}:  # they run across the turn from 2049 to 1950
        ambiguous += [text for text, long in zip(texts, spelled, strict=True) if long in short]
    spelled = [
        f"{text[: m.start(1)]}{1950 + (int(m[1]) - 50) % 100}{text[m.end() :]}"
        if (m := short.get(text))
        else text
        for text in spelled
    ]
    spelled = [
        f"{m[3]}/{m[1]}/{text[m.end() :].strip()}" if day_first and (m := pairs.get(given)) else text
        for given, text in zip(texts, spelled, strict=True)
    ]
    parsed = pd.to_datetime(pd.Series(spelled, dtype=object), format="mixed", errors="coerce", utc=True)
    stamps = parsed.dt.tz_localize(None).to_numpy().astype("datetime64[us]")
    days = (stamps - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return {text: day for text, day in zip(texts, days, strict=True) if not np.isnan(day)}, ambiguous


def date_texts(days: Array) -> list[str]:
    """Days since 1970, as ISO dates."""
    stamps = np.round(np.asarray(days) * 86400).astype("datetime64[s]")
    return [
        text.replace("T", " ").removesuffix(" 00:00:00") for text in np.datetime_as_string(stamps).tolist()
    ]


def far_out_code(values: Array) -> float | None:
    """A value at one end that looks like a code for "missing": far from the rest, and repeated or all nines."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 5:
        return None
    for end, rest in ((0, distinct[1:]), (-1, distinct[:-1])):
        value, gap = float(distinct[end]), np.abs(rest - distinct[end]).min() / np.ptp(rest)
        nines = re.fullmatch(r"-?99+(\.9+|\.25)?", f"{value:.10g}")
        far = 0.5 if nines else 3 if value < 0 <= rest.min() else 10
        if value and ((counts[end] > 1 and gap > far) or (nines and gap > 3)):
            return value
    return None
