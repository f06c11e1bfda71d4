"""The controls that every stepping page shares: Step, Step ×10, Play, Undo, Redo, Reset, New draw and History."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st

from amsel._util.states import Steppable
from amsel.figures import text
from amsel.figures.glossary import by_purpose
from amsel.strategies import Strategy
from amsel.ui.shell import controls
from amsel.ui.shell.history import Change
from amsel.ui.shell.store import Store
from amsel.ui.shell.visit import current

S = TypeVar("S", bound=Steppable)


def shown(store: Store[S]) -> S:
    """The state at the step that the history slider points to."""
    slot = store.slot
    if slot.cursor is None:
        return slot.value
    return slot.value.head(slot.cursor).but(**{name: getattr(slot.value, name) for name in store.looks})


def advance(store: Store[S], move: Callable[[S], S], label: str | None = None) -> bool:
    """Go on from the step on show, and drop any later ones."""
    now, slot = shown(store), store.slot
    moved = store.change(lambda _: move(now), slot.cursor is not None, label or f"step {now.count + 1}")
    if moved:
        slot.cursor = None
    return moved


def toolbar(
    store: Store[S], fresh: bool = True, by_hand: bool = False, more: Callable[[], None] = lambda: None
) -> S:
    """Draw the controls, and return the state to show. `fresh` offers the button that takes the next seed.
    `by_hand` leaves the steps to the user's clicks. `more` adds to the row."""
    visit, now, last = current(), shown(store), store.value.count
    stepper = _Stepper(store, by_hand)
    visit.playing = visit.playing and not stepper.stuck
    visit.on("tick", "", lambda _: stepper.tick())
    with st.container(horizontal=True, vertical_alignment="center", key="toolbar", gap="xsmall"):
        _button("Step", "step", lambda: stepper.step(1), stepper.stuck, type="primary")
        _button("Step ×10", "step-10", lambda: stepper.step(10), stepper.stuck)
        _button("Pause" if visit.playing else "Play", "play", stepper.play, stepper.stuck, pauses=False)
        undo_and_redo(store)
        _button("Reset", "reset", lambda: store.change(lambda value: value.head(0), True), not last)
        if fresh:
            hint = "Start again with the next seed: a new truth, start and noise, where those are random."
            _button(
                "New draw", "fresh", lambda: store.change(lambda value: value.reseeded(), True), help=hint
            )
        with st.container(key="history"):
            controls.slider(
                "History",
                (0, max(last, 1), 1),
                now.count,
                stepper.look_back,
                f"{store.name}-history",
                disabled=not last,
                label_visibility="collapsed",
                format="step %d",
            )
        more()
    store.show_error()
    return now


def undo_and_redo(store: Store[S], step: str = "step") -> None:
    """Each says what it will do. Past the start of the history, Undo drops the last `step`."""

    def opened_with() -> Change[S] | None:
        value = store.value
        if store.slot.history.past or not value.count:
            return None
        return Change(f"{step} {value.count}", value.head(value.count - 1), value)

    def undo() -> None:
        if change := opened_with():
            store.slot.history = store.slot.history.preceded_by(change)
        store.undo()

    history = store.slot.history
    back = history.past[-1] if history.past else opened_with()
    forth = history.future[-1] if history.future else None
    for name, change, action in (("Undo", back, undo), ("Redo", forth, store.redo)):
        label = f"{name} *{text.markdown(change.label)}*" if change else name
        _button(label, name.lower(), action, change is None)


def strategy_controls(store: Store[Any], catalogue: Mapping[str, Strategy]) -> None:
    """For a state with `strategy`, `alpha` and `but`."""
    now = store.value
    strategy_choice("Strategy", catalogue, now.strategy, store.setter("strategy"), "strategy")
    st.caption(catalogue[now.strategy].idea)
    controls.slider(
        "α of Mix: predict ↔ identify",
        (0.0, 1.0, 0.05),
        now.alpha,
        lambda alpha: store.set(strategy="mix", alpha=alpha),
        "alpha",
        help="The weight of MaxCE against uncertainty. Moving it selects the Mix strategy.",
    )


def strategy_choice(
    label: str, catalogue: Mapping[str, Strategy], value: str, changed: controls.Changed, key: str
) -> None:
    """A list with a heading for each purpose. Picking a heading picks its first strategy."""
    groups, titles = by_purpose(catalogue), dict[str, str]()
    for purpose, group in groups.items():
        titles |= {purpose: f"— {purpose} —"} | {name: each.title for name, each in group.items()}
    controls.choice(label, titles, value, lambda name: changed(next(iter(groups.get(name, [name])))), key)


def _button(
    label: str,
    key: str,
    action: Callable[[], object],
    disabled: bool = False,
    pauses: bool = True,
    **more: Any,
) -> None:
    """A press counts even while the button looks disabled, since those queued before it may enable it."""
    visit = current()

    def pressed() -> None:
        visit.playing = visit.playing and not pauses
        action()

    controls.button(label, key, pressed, disabled, **more)
    visit.on(key, label, lambda _: pressed())


@dataclass(frozen=True)
class _Stepper(Generic[S]):
    store: Store[S]
    by_hand: bool

    @property
    def stuck(self) -> bool:
        return self.by_hand or shown(self.store).finished is not None

    def step(self, times: int) -> bool:
        label = None if times == 1 else f"Step ×{times}"
        return not self.stuck and advance(self.store, lambda value: value.after(times), label)

    def play(self) -> None:
        current().playing = not current().playing

    def tick(self) -> None:
        current().playing = current().playing and self.step(1)

    def look_back(self, count: int) -> None:
        self.store.slot.cursor = count if count < self.store.value.count else None
        current().playing = False
