"""The folded sections under the plots of "Your data"."""

import pandas as pd
import streamlit as st

from amsel.advisor import account, edits, effects, gain
from amsel.advisor.campaign import Campaign
from amsel.figures import checks, measurements, style
from amsel.ui import formula_fields
from amsel.ui.data.data_settings import STORE
from amsel.ui.shell import controls, prose
from amsel.ui.shell.chart import chart

MOST_LINES = 500  # of the table as read
TOO_FEW = "This takes three measured values that are not all the same."


def parameters(now: Campaign) -> None:
    prose.notes(account.formulas(now))
    formula_fields.estimates(now.study, style.HYPOTHESES)


def each_input(now: Campaign) -> None:
    if not (found := now.memo.get("effects", now, lambda: effects.effects(now))):
        prose.caption("No formula uses an input." if now.unused_inputs and now.used else TOO_FEW)
        return
    prose.table([account.effect_row(now, each) for each in found])
    prose.caption(
        "The prediction along each input, averaged over the others, with its 95% interval without noise."
    )
    for first in range(0, len(found), 3):
        for column, each in zip(st.columns(3), found[first : first + 3], strict=False):
            with column:
                chart(checks.effect(now, each, found), f"effect-{each.column}", "An input's effect", 240)


def residuals(now: Campaign) -> None:
    if now.study.in_initial_design:
        prose.caption(TOO_FEW)
        return
    found, (left, right) = effects.residuals(now), st.columns(2)
    with left:
        chart(checks.against_measured(now, found), "against", "Predicted against measured", 320)
    with right:
        chart(checks.residuals(now, found), "residuals", "Residuals", 320)


def over_random(now: Campaign) -> None:
    found = None if now.study.in_initial_design else now.memo.get("gain", now, lambda: gain.over_random(now))
    prose.say(str(found or TOO_FEW))
    if found:
        figure = measurements.trace(now, gain.at_random(now, len(now.study.y)))
        chart(figure, "gain", "The entropy of the replay, and of one random order", 250)


def as_read(now: Campaign) -> None:
    """The file's lines, with what was set aside and why. A grid shows its cells as plain text."""
    if not (source := now.upload):
        return
    numbers, remarks = {line: row for row, line in enumerate(source.lines)}, {}
    try:
        remarks = now.data.rows_aside | dict.fromkeys(
            map(now.numbering.row, now.measured.failed), "failed or skipped"
        )
        remarks |= dict.fromkeys(map(now.numbering.row, account.suspects(now)), "a suspected slip")
        aside = now.data.columns_aside
    except ValueError:
        aside = {}
    lines = source.as_read(MOST_LINES)
    width = max(len(cells) for _, cells, _ in lines)
    rows = []
    for line, cells, role in lines:
        row = numbers.get(line, -1)
        marks = [str(line), str(row + 1) if row >= 0 else "", role or remarks.get(row, "")]
        rows.append([*marks, *cells, *[""] * (width - len(cells))])
    frame = pd.DataFrame(rows, columns=["Line", "Row", "Remark", *(str(i + 1) for i in range(width))]).iloc[
        :, :43
    ]
    shaded = frame.style.apply(
        lambda row: ["background-color: #E69F0033" if row.iloc[2] else ""] * len(row), axis=1
    )
    st.dataframe(shaded, hide_index=True, height=min(350, 36 * len(rows) + 40))
    prose.notes([f"Column '{name}': {reason}" for name, reason in aside.items()], 100)
    if offered := {line: f"Line {line}" for line in sorted({*source.set_aside, *source.taken})[:MOST_LINES]}:
        controls.several(
            "Take back in as data",
            offered,
            source.taken,
            lambda lines: STORE.change(lambda old: edits.reread(old, taken=lines)),
            "taken",
        )
