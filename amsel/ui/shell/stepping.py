"""The controls that every stepping page shares: the step bar, which `static/bar.js` draws, and the strategy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from amsel._util.states import Steppable
from amsel.figures.glossary import by_purpose
from amsel.strategies import Strategy
from amsel.ui.shell import controls, prose, scripts
from amsel.ui.shell.history import Change
from amsel.ui.shell.store import Store
from amsel.ui.shell.visit import current

BAR = "toolbar"  # its key
S = TypeVar("S", bound=Steppable)


def shown(store: Store[S]) -> S:
    """The state at the step that the history slider points to."""
    slot = store.slot
    if slot.cursor is None:
        return slot.value
    return slot.value.head(slot.cursor).but(**{name: getattr(slot.value, name) for name in store.looks})


def advance(store: Store[S], move: Callable[[S], S], label: str | None = None) -> None:
    """Go on from the step on show, and drop any later ones."""
    now, slot = shown(store), store.slot
    store.change(lambda _: move(now), slot.cursor is not None, label or f"step {now.count + 1}")
    slot.cursor = None


def step_bar(store: Store[S], fresh: bool = True, by_hand: bool = False) -> None:
    """`fresh` offers the button that takes the next seed. `by_hand` leaves the steps to the user's clicks."""
    scripts.live(store.value, lambda _: _step_bar(store, fresh, by_hand))


def _step_bar(store: Store[S], fresh: bool, by_hand: bool) -> None:
    visit, last = current(), store.value.count
    stepper = _Stepper(store, by_hand)
    stuck = stepper.stuck
    visit.playing = visit.playing and not stuck
    for name, handler in {"play": stepper.play, "tick": stepper.tick, "history": stepper.look_back}.items():
        visit.on(name, name, handler, BAR, only_steps=True)
    buttons = [
        _button("step", "Step", lambda: stepper.step(1), stuck, only_steps=True),
        _button("step-10", "Step ×10", lambda: stepper.step(10), stuck, only_steps=True),
        {
            "name": "play",
            "label": "Pause" if visit.playing else "Play",
            "disabled": stuck,
            "sends": not visit.playing,
        },
        *_undo_and_redo(store, "step"),
        _button("reset", "Reset", lambda: store.change(lambda value: value.head(0), True), not last)
        | {"hint": "Drop all steps, typed ones too. Undo brings them back."},
    ]
    if fresh:
        hint = "Start again with the next seed: a new truth, start and noise, where those are random."
        draw = _button("fresh", "New draw", lambda: store.change(lambda value: value.reseeded(), True))
        buttons.append(draw | {"hint": hint})
    cursor = store.slot.cursor
    _mount(buttons, history={"at": last if cursor is None else cursor, "last": last}, steps=not by_hand)


def undo_bar(store: Store[S], step: str, note: str) -> None:
    """For a page whose steps are typed: Undo, Redo and a note."""
    _mount(_undo_and_redo(store, step), note=note)


def _mount(buttons: list[dict[str, Any]], **more: Any) -> None:
    scripts.mount("bar", BAR, {"buttons": buttons, "done": current().done, **more})


def _undo_and_redo(store: Store[S], step: str) -> list[dict[str, Any]]:
    """Each says what it will do. Past the start of the history, Undo drops the last `step`."""

    def opened_with() -> Change[S] | None:
        value = store.value
        if store.slot.history.past or store.slot.history.sealed or not value.count:
            return None
        return Change(f"{step} {value.count}", value.head(value.count - 1), value)

    def undo() -> None:
        if change := opened_with():
            store.slot.history = store.slot.history.preceded_by(change)
        store.undo()

    history = store.slot.history
    back = history.past[-1] if history.past else opened_with()
    forth = history.future[-1] if history.future else None
    return [
        _button(label.lower(), label, action, change is None) | {"detail": change.label if change else ""}
        for label, change, action in (("Undo", back, undo), ("Redo", forth, store.redo))
    ]


def _button(
    name: str, label: str, action: Callable[[], object], disabled: bool = False, only_steps: bool = False
) -> dict[str, Any]:
    """A press ends Play. It counts even while the button looks disabled: those queued before it may enable it."""
    visit = current()

    def pressed(_: object) -> None:
        visit.playing = False
        action()

    visit.on(name, label, pressed, BAR, only_steps)
    return {"name": name, "label": label, "disabled": disabled}


def strategy_controls(store: Store[Any], catalogue: Mapping[str, Strategy]) -> None:
    """For a state with `strategy`, `alpha` and `but`."""
    now = store.value
    strategy_choice("Strategy", catalogue, now.strategy, store.setter("strategy"), "strategy")
    prose.caption(prose.explained(catalogue[now.strategy].idea))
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


@dataclass(frozen=True)
class _Stepper(Generic[S]):
    store: Store[S]
    by_hand: bool

    @property
    def stuck(self) -> bool:
        return self.by_hand or shown(self.store).finished is not None

    def step(self, times: int) -> None:
        if not self.stuck:
            advance(self.store, lambda value: value.after(times), None if times == 1 else f"Step ×{times}")

    def play(self, wanted: object) -> None:
        """As the button said when it was pressed."""
        current().playing = bool(wanted)

    def tick(self, _: object) -> None:
        """A step of Play, which a refusal ends."""
        visit = current()
        try:
            if visit.playing:
                self.step(1)
        except ValueError:
            visit.playing = False
            raise

    def look_back(self, count: int) -> None:
        self.store.slot.cursor = max(int(count), 0) if count < self.store.value.count else None
        current().playing = False
