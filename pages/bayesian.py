"""Bayesian optimisation."""

from amsel._util.words import counted
from amsel.figures import beliefs, surrogates
from amsel.lecture.optimize import narration
from amsel.lecture.optimize.bayesian import Optimising
from amsel.tables import cells, ranges
from amsel.tables.renaming import Renaming, in_words
from amsel.ui import named_inputs
from amsel.ui.lecture import lesson_page
from amsel.ui.lecture.lesson_page import HEIGHT
from amsel.ui.shell import controls, forms, frame, prose, stepping
from amsel.ui.shell.chart import chart
from amsel.ui.shell.forms import Field, Request, Row
from amsel.ui.shell.keeping import Personal
from amsel.ui.shell.store import Store


def personal(now: Optimising) -> Personal | None:
    names = ", ".join(each.name for each in now.ranges)
    count = len(now.entries)
    return Personal(f"Your own function of {names}", count, count) if count else None


STORE = Store("bayesian", Optimising, Optimising, personal=personal, merged=Optimising.merged)


def own_ranges(now: Optimising) -> None:
    def start(lines: str) -> None:
        old = STORE.value
        listed = ranges.parse(lines)
        fresh = old.restarted(ranges=listed)
        if renaming := Renaming.between(old.ranges, listed):
            said = (
                f"{in_words(renaming.names)}The study goes on with your {counted(old.count, 'typed value')}."
            )
            doubts = renaming.doubts([each.x for each in old.entries])
            named_inputs.start(STORE, doubts, old.renamed(renaming), fresh, said if old.count else "")
        else:
            STORE.open(lambda _: fresh, said=named_inputs.OTHER_INPUTS)

    field = Field("box", "One or two inputs: name, from, to", initial=ranges.written(now.ranges), lines=2)
    forms.form("box", [Row([field], {"Start": start})])
    if now.entries:
        prose.caption(named_inputs.WHAT_START_KEEPS)


def requests() -> list[Request]:
    now = STORE.value
    if now.objective or now.finished or STORE.slot.cursor is not None:
        return []
    where = narration.named(now, now.coming)
    return [Request(f"evaluation {now.count} at {where}", "Measure at", where)]


def record(_: int, typed: str | None) -> None:
    stepping.advance(
        STORE,
        lambda shown: shown.tell(None if typed is None else cells.typed_number(typed)),
        "failure" if typed is None else f"value {typed}",
    )


def entry() -> None:
    forms.measurements(requests, "Value", "value", "It failed", record)
    if STORE.slot.cursor is not None:
        prose.say("This is an earlier step. Move History to its end to record another value.")


def typed_values(now: Optimising) -> None:
    def correct(old: Optimising, number: str, typed: str) -> Optimising:
        if not number.isdecimal():
            raise ValueError("Type the value's number first.")
        return old.corrected(int(number), None if typed.lower() == "failed" else cells.typed_number(typed))

    fields = [
        Field("value to correct", "Number"),
        Field("corrected value", "New value", "a number, or: failed"),
    ]
    forms.form(
        "fix", [Row(fields, {"Correct": lambda *texts: STORE.change(lambda old: correct(old, *texts))})]
    )
    prose.table(now.listed)


def sidebar() -> None:
    lesson_page.choices(STORE)
    now = STORE.value
    controls.slider("κ of the confidence bound", (0.0, 10.0, 0.25), now.kappa, STORE.setter("kappa"), "kappa")
    forms.number(
        "ξ of EI and PI",
        (0.0, 10.0, 0.001),
        now.xi_share,
        STORE.setter("xi_share"),
        "xi",
        help="The least gain that counts as an improvement, as a share of the standard deviation of the values so "
        "far. A larger ξ explores more.",
    )
    if now.objective:
        noise = lesson_page.restarter(STORE, "noise")
        forms.number("Noise (sd)", (0.0, 100.0, 0.1), now.noise, noise, "bayesian-noise")
    else:
        own_ranges(now)
    lesson_page.rare(STORE, seeded=bool(now.objective))


def surrogate(now: Optimising) -> None:
    clicked = lesson_page.clicker(STORE, len(now.box)) if now.objective else None
    chart(surrogates.main_plot(now), "world", "The surrogate and the acquisition functions", HEIGHT, clicked)


def progress(now: Optimising) -> None:
    bars = beliefs.families(now.study, "probability of each kernel")
    chart(bars, "belief", "The probability of each kernel family", beliefs.bars_height(bars), fixed=True)
    chart(lesson_page.trace([now], "steps"), "trace", "The regret by step", 300)


def main() -> None:
    own = not STORE.value.objective
    now = lesson_page.opening(STORE, entry if own else None)
    lesson_page.plots(now, 2.05, surrogate, progress)
    if own:
        controls.sections({"Entered values and corrections": typed_values}, STORE.value)
    lesson_page.closing(STORE, "steps", 20, repeatable=not own)


frame.show(main, sidebar, STORE)
