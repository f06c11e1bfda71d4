"""The sidebar of the "Your data" page."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from amsel.families.family import MOST_ASKED
from amsel.own import campaign as campaigns
from amsel.own import ranges
from amsel.own.campaign import MOST_BATCH, MOST_LABELS, QUESTIONS, Campaign
from amsel.own.source import Source
from amsel.own.target import KINDS
from amsel.strategies import STRATEGIES
from amsel.tables import read_table
from amsel.ui import stepping, text, widgets
from amsel.ui.state import Store

STORE = Store("data", Campaign, campaigns.example)


def unsaved() -> bool:
    """Whether values were typed that are in no downloaded file."""
    return STORE.value.entries not in [(), *st.session_state.get("saved", [])]


def offer_replacement() -> None:
    """New data does not replace a study unasked if it cannot be used as read, or if typed values would be lost."""

    def accept() -> None:
        STORE.change(lambda _: st.session_state.pop("replacement"), loses=True)

    with st.container():
        if STORE.slot.error and "replacement" in st.session_state:
            st.button("Open it anyway, in place of this study", on_click=accept)
        else:
            st.session_state.pop("replacement", None)


def _replace(make: Callable[[], Campaign], saved: bool = False) -> None:
    def opened(now: Campaign) -> Campaign:
        st.session_state.pop("replacement", None)
        st.session_state["replacement"] = new = make()
        if saved:
            st.session_state.setdefault("saved", []).append(new.entries)
        if not now.linkable:
            new.check()
        if unsaved() and new.entries[: len(now.entries)] != now.entries:
            raise ValueError(
                "The values that you typed are not saved. Save them first, under Save and share."
            )
        return st.session_state.pop("replacement")

    with st.spinner("Reading"):
        STORE.change(opened, loses=True)


def sidebar() -> None:
    now = STORE.value
    widgets.upload("Your table: CSV, text or Excel", _received, "own-file")
    if not now.ranges:
        st.caption(text.markdown(now.upload.name) if now.upload else "Example: diabetes (Efron et al. 2004)")
        names = {name: name for name in now.table.names}
        widgets.choice("Target", names, now.target, _retarget, "target")
        hint = "Hide the labels, and reveal them as the strategy asks. Off: use every label."
        widgets.toggle("Replay", now.replay, STORE.setter("replay"), "replay", help=hint)
    widgets.choice("Question", QUESTIONS, now.question, _requestion, "question")
    inputs = _inputs(now)
    if now.question == "features" and (len(inputs) > MOST_ASKED or now.asked is not None):
        asked = [name for name in now.asked or () if name in inputs]
        hint = "Up to 6. The other inputs stay in every hypothesis."
        widgets.several(
            "In question",
            {n: n for n in inputs},
            asked,
            STORE.setter("asked"),
            "asked",
            max_selections=MOST_ASKED,
            help=hint,
        )
    sections: dict[str, Callable[[Campaign], None]] = {"Columns": _columns} if not now.ranges else {}
    sections |= {
        "Strategy and stopping": _strategy,
        "No table? Name the inputs": _ranges,
        "Save and share": _files,
    }
    widgets.sections(sections, now)


def _inputs(now: Campaign) -> tuple[str, ...]:
    try:
        return now.data.inputs
    except ValueError:
        return now.inputs or ()


def _received(data: bytes, name: str) -> None:
    _replace(lambda: campaigns.on_upload(Source.of(read_table(data), name)))


def _retarget(name: str) -> None:
    def change(now: Campaign) -> Campaign:
        inputs = tuple(each for each in now.inputs or () if each != name) or None
        return now.but(target=name, kind="auto", inputs=inputs)

    STORE.change(change, loses=bool(STORE.value.revealed))


def _requestion(question: str) -> None:
    inputs = _inputs(STORE.value)
    asked = inputs[:MOST_ASKED] if len(inputs) > MOST_ASKED else None
    STORE.change(lambda now: now.but(question=question, asked=now.asked or asked))


def _columns(now: Campaign) -> None:
    def reread(**changes: Any) -> None:
        STORE.change(lambda now: now.but(**changes), loses=bool(now.revealed))

    names = {name: name for name in now.table.names if name != now.target}
    widgets.several("Inputs", names, _inputs(now), lambda picked: reread(inputs=picked or None), "own-inputs")
    widgets.choice("The target is", KINDS, now.kind, lambda kind: reread(kind=kind), "kind")
    if upload := now.upload:
        widgets.reading_options(now.table, lambda **options: reread(upload=upload.reread(**options)), "own")


def _strategy(now: Campaign) -> None:
    stepping.strategy_controls(STORE, STRATEGIES)
    widgets.number(
        "Batch size", (1, MOST_BATCH, 1), now.batch, STORE.setter("batch"), "batch", disabled=now.replay
    )
    limits = (0.5, 0.9999, 0.01)
    widgets.number(
        "Threshold for a verdict", limits, now.threshold, STORE.setter("threshold"), "threshold", format="%g"
    )
    budget = STORE.setter("budget")
    hint = "Measured values in all; 0 is no budget."
    widgets.number(
        "Budget", (0, MOST_LABELS, 5), now.budget or 0, lambda n: budget(n or None), "budget", help=hint
    )


def _ranges(now: Campaign) -> None:
    def start() -> None:
        _replace(
            lambda: campaigns.on_ranges(
                st.session_state["range-lines"], st.session_state["range-target"], now
            )
        )

    with st.form("ranges", border=False):
        lines = ranges.written(now.ranges)
        st.text_area("Each input: name, from, to", lines or "temperature 20 80\npH 4 9", key="range-lines")
        st.text_input("What you measure", now.target if now.ranges else "yield", key="range-target")
        st.form_submit_button("Start", on_click=start)


def _files(now: Campaign) -> None:
    def saved() -> None:
        st.session_state.setdefault("saved", []).append(now.entries)

    widgets.download("Download table", now.to_csv, "amsel-table.csv", saved)
    widgets.study_file(STORE, saved, lambda data: _replace(lambda: STORE.read(data), saved=True))
