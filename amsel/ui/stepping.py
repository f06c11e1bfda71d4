"""The controls that every lesson shares: Step, Step ×10, Play, Undo, Reset, New draw and the history."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

import streamlit as st

from amsel.strategies import Strategy
from amsel.ui import widgets
from amsel.ui.state import Store


class Steppable(Protocol):
    @property
    def count(self) -> int:
        """The steps taken."""

    @property
    def finished(self) -> str | None:
        """Why no further step is possible, if so."""

    def step(self) -> Self: ...

    def head(self, count: int) -> Self: ...

    def reseeded(self) -> Self: ...


S = TypeVar("S", bound=Steppable)

_EVENTS = (Path(__file__).parent / "events.js").read_text(encoding="utf-8")


def shown(store: Store[S]) -> S:
    """The state at the step that the history slider points to."""
    slot = store.slot
    return slot.value if slot.cursor is None else slot.value.head(slot.cursor)


def advance(store: Store[S], move: Callable[[S], S]) -> bool:
    """Go on from the step on show. Any later steps are dropped, and can be brought back."""
    return store.change(lambda _: move(shown(store)), loses=store.slot.cursor is not None)


def toolbar(store: Store[S], fresh: bool = True, unsaved: bool | None = None, by_hand: bool = False) -> S:
    """Draw the controls, and return the state to show. `fresh` offers the button that takes the next seed.
    `by_hand` leaves the steps to the user's clicks."""
    slot, now = store.slot, shown(store)
    stuck = by_hand or now.finished is not None
    playing = st.session_state["playing"] = st.session_state.get("playing", False) and not stuck

    def press(label: str, action: Callable[[], object], **more: object) -> None:
        def pause_and_act() -> None:
            st.session_state["playing"] = False
            action()

        st.button(label, on_click=pause_and_act, **more)  # type: ignore[arg-type]

    def toggle_play() -> None:
        st.session_state["playing"] = not playing

    with st.container(horizontal=True, vertical_alignment="center", key="toolbar", gap="xsmall"):
        press("Step", lambda: _step(store, 1), type="primary", shortcut="Right", disabled=stuck, key="step")
        press("Step ×10", lambda: _step(store, 10), disabled=stuck, key="step-10")
        st.button("Pause" if playing else "Play", "play", on_click=toggle_play, disabled=stuck, width=68)
        press(
            "Undo",
            lambda: _undo(store),
            shortcut="Left",
            disabled=not (now.count or slot.just_replaced),
            key="undo",
        )
        press("Reset", lambda: _reset(store), disabled=not slot.value.count, key="reset")
        if fresh:
            hint = "Start again with the next seed: a new truth, start and noise, where those are random."
            press(
                "New draw",
                lambda: store.change(lambda value: value.reseeded(), loses=True),
                key="fresh",
                help=hint,
            )
        with st.container(key="history"):
            widgets.slider(
                "History",
                (0, max(slot.value.count, 1), 1),
                now.count,
                lambda count: _look_back(store, count),
                f"{store.name}-history",
                disabled=not slot.value.count,
                label_visibility="collapsed",
                format="step %d",
            )
        bring_back(store)
    events(store, playing, now.count, unsaved)
    store.show_error()
    return now


def bring_back(store: Store[Any]) -> None:
    def act() -> None:
        st.session_state["playing"] = False
        store.bring_back()

    if store.slot.replaced is not None:
        hint = "Return to the study as it was before the last change that dropped something."
        st.button("Bring back", on_click=act, type="tertiary", icon=":material/history:", help=hint)


def events(store: Store[S], playing: bool = False, count: int = 0, unsaved: bool | None = None) -> None:
    """Keys, Play's clock, and the warning on closing the tab while something is `unsaved` (None: as before)."""
    with st.container(key="events"):
        st.components.v2.component("amsel_events", js=_EVENTS, isolate_styles=False)(
            key=f"{store.name}-events",
            data={"playing": playing, "count": count, "unsaved": unsaved},
            on_tick_change=lambda: _tick(store),
        )


def strategy_controls(store: Store[Any], catalogue: Mapping[str, Strategy]) -> None:
    """For a state with `strategy`, `alpha` and `but`."""

    now, titles = store.value, {name: strategy.title for name, strategy in catalogue.items()}
    idea = catalogue[now.strategy].idea
    widgets.choice(
        "Strategy", titles, now.strategy, lambda name: store.set(strategy=name), "strategy", help=idea
    )
    widgets.slider(
        "α of Mix: predict ↔ identify",
        (0.0, 1.0, 0.05),
        now.alpha,
        lambda alpha: store.set(strategy="mix", alpha=alpha),
        "alpha",
        help="The weight of MaxCE against uncertainty. Moving it selects the Mix strategy.",
    )


def _step(store: Store[S], times: int) -> bool:
    def move(value: S) -> S:
        for _ in range(times):
            value = value if value.finished else value.step()
        return value

    return advance(store, move)


def _tick(store: Store[S]) -> None:
    st.session_state["playing"] = st.session_state["playing"] and _step(store, 1)


def _undo(store: Store[S]) -> None:
    if shown(store).count:
        advance(store, lambda value: value.head(value.count - 1))
    elif store.slot.just_replaced:
        store.bring_back()


def _reset(store: Store[S]) -> None:
    store.change(lambda value: value.head(0), loses=True)
    store.slot.just_replaced = False  # Undo stops at the start


def _look_back(store: Store[S], count: int) -> None:
    store.slot.cursor = count if count < store.value.count else None
    st.session_state["playing"] = False
