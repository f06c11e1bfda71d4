"""What surrounds every page. `run` runs a page's script, which ends by handing its parts to `show`."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from amsel._util import remedies
from amsel.ui.shell import bridge, controls, notices, prose, scripts, stepping, waiting
from amsel.ui.shell.store import Store
from amsel.ui.shell.visit import Visit, Waiting, current, presenting

Draw = Callable[[], object]

_HERE = Path(__file__).parent
_STYLE = "".join((_HERE / f"{name}.css").read_text(encoding="utf-8") for name in ("shell", "forms", "bar"))
_PRESENTER = (_HERE / "presenter.css").read_text(encoding="utf-8")


def run(title: str, page: Draw) -> None:
    st.set_page_config(f"{title} · amsel", str(_HERE / "logo.svg"), layout="wide")
    st.logo(str(_HERE / "wordmark.svg"), size="large")
    visit = current()
    if visit.page != title:
        visit.page, visit.playing = title, False
    st.html(f"<style>{_STYLE}</style>")
    bridge.connect(visit)
    page()


def show(
    main: Draw, sidebar: Draw | None = None, store: Store[Any] | None = None, redraws_all: bool = False
) -> None:
    """Carry out the visitor's actions, then draw the page of this `store`.

    A step redraws only the page's live parts; see `scripts.live`. Set `redraws_all` if it can change any other.
    """
    visit = current()
    visit.store, visit.live, visit.redraws_all = store.name if store else None, [], redraws_all
    place = st.container(key="hidden")  # for the report, which comes last but must keep its place
    try:
        with _working(visit, "page"):
            visit.carry_out()
            _draw(visit, main, sidebar, store)
    except Exception as error:
        visit.redraws_all = True
        if isinstance(error, Waiting):
            prose.say("Opening the study that this browser keeps…")
        elif isinstance(error, waiting.Unasked):
            prose.say("This link takes a while to compute.")
            controls.button("Compute it", "compute", lambda: None, type="primary")
        else:  # without its report, the browser would send the same presses for ever
            _report(visit, store, place)
            raise
    _report(visit, store, place)


def _draw(visit: Visit, main: Draw, sidebar: Draw | None, store: Store[Any] | None) -> None:
    if visit.going_to:
        page, visit.going_to = visit.going_to, None
        st.switch_page(page)
    if presenting():
        st.html(f"<style>{_PRESENTER}</style>")
    if sidebar:
        with st.sidebar:
            sidebar()
    with st.container(key="link-error"):  # always there, so that what follows keeps its place
        if store and store.slot.error:
            prose.error(store.slot.error)
            visit.redraws_all = True
    main()
    notices.show(visit)
    _presenter_switch(offered=sidebar is not None)


def _report(visit: Visit, store: Store[Any] | None, place: Any) -> None:
    """The report is a fragment. When it runs alone, it carries out steps, and leaves all else to the whole page."""
    is_alone, notice = False, notices.due(visit)

    @st.fragment
    def fragment() -> None:
        if not is_alone:
            st.empty()  # where a step's progress bar goes
            return bridge.report(visit)
        if not store or visit.redraws_all or visit.moves or not all(each.only_steps for each in visit.inbox):
            st.rerun()
        try:
            with _working(visit, "step"):
                visit.carry_out()
                updates = scripts.updates(stepping.shown(store))
        except Exception:
            traceback.print_exc()
            st.rerun()
        if notices.due(visit) != notice:
            st.rerun()
        bridge.report(visit, updates)

    with place:
        fragment()
    is_alone = True


@contextmanager
def _working(visit: Visit, key: str) -> Iterator[None]:
    visit.take_moves()
    visit.acted = visit.acted or any(action.label for action in visit.inbox)
    with visit.attended(), waiting.progress_bar(key, visit.acted or not visit.links), remedies.on_page():
        yield


def apologise(_: Exception) -> bool:
    """Shown in place of a traceback, which goes to the terminal."""
    prose.error("amsel met an error, and its terminal has the details. Your study is unchanged: try Undo.")
    return True


def _presenter_switch(offered: bool) -> None:
    links = current().links
    if presenting():
        controls.button(
            "Leave presenter view", "leave", lambda: links.pop("presenter", None), type="tertiary"
        )
    elif offered:
        with st.sidebar:
            controls.button(
                "Presenter view",
                "present",
                lambda: links.update(presenter="1"),
                icon=":material/present_to_all:",
                type="tertiary",
                help="Large type and no settings.",
            )
