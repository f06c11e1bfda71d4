"""The formulas in the sidebar of "Your data"."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count

import streamlit as st

from amsel.advisor import specs
from amsel.advisor.campaign import Campaign
from amsel.advisor.catalogue import CATALOGUE
from amsel.advisor.specs import FormulaSpec
from amsel.figures import measurements, style
from amsel.formulas import names
from amsel.ui import formula_fields
from amsel.ui.shell import controls, forms, prose
from amsel.ui.shell.chart import chart
from amsel.ui.shell.store import Store

OWN = "Your own"


def sidebar(store: Store[Campaign]) -> None:
    now = store.value
    try:
        inputs, rows = now.data.inputs, _rows(now)
    except ValueError:  # the page shows the cause
        return
    select = controls.remember("editing-formula")

    def add(entry: str) -> None:
        store.change(lambda old: old.but(formulas=(*old.formulas, _new(old, entry))))
        select(len(store.value.formulas) - 1)

    if len(now.formulas) < specs.MOST:
        options = {name: name for name in (OWN, *CATALOGUE)}
        controls.choice("Add a formula", options, None, add, "add-formula", placeholder="Choose one")
    if not now.formulas:
        return
    _choice_of_x(store)
    index = _selected(now)
    spec, key = now.formulas[index], "equation"

    def edit(change: Callable[[FormulaSpec], FormulaSpec]) -> None:
        old = store.value
        store.set(formulas=tuple(change(e) if i == _selected(old) else e for i, e in enumerate(old.formulas)))

    def with_range(old: FormulaSpec, name: str, typed: str) -> FormulaSpec:
        return old.with_range(name, formula_fields.typed_range(typed, name, old.parameters(inputs)))

    def remove() -> None:
        store.set(formulas=tuple(each for each in store.value.formulas if each.name != spec.name))

    controls.choice(
        "Edit", {i: each.name for i, each in enumerate(now.formulas)}, index, select, "editing-formula"
    )
    forms.line(
        "Name",
        spec.name,
        lambda name: edit(lambda e: replace(e, name=name.strip())),
        f"{key}-name",
        owner=spec.name,
    )
    formula_fields.editor(
        spec.text,
        dict.fromkeys(spec.parameters(inputs)) | spec.priors(now.rivals.extents(rows)),
        lambda typed: edit(lambda e: replace(e, text=typed)),
        lambda name, typed: edit(lambda e: with_range(e, name, typed)),
        key,
        spec.name,
        inputs=names.matched(spec.names, inputs),
    )
    if spec.entry:
        prose.caption("Ranges that you have not typed follow from the data's scales.")
    with st.container(), suppress(ValueError):  # the page shows the cause
        figure = measurements.prior_curves(now, spec, rows, style.HYPOTHESES[index])
        chart(figure, "prior-curves", "Curves drawn from the prior", 180, fixed=True)
    controls.button(f"Remove {spec.name}", f"remove-formula-{index}", remove)
    if noise := now.rivals.noise_prior(rows):
        forms.line(
            "Noise (sd)",
            str(noise),
            lambda typed: store.change(lambda old: old.but(noise=specs.typed_noise(typed))),
            "formula-noise",
            help="One number if you know it. With a range, it may also grow with the value. Empty: from the data.",
        )


def _rows(now: Campaign) -> list[int]:
    """Those that set the ranges. Until the formulas can be fitted, no row counts as a slip."""
    try:
        return now.used
    except ValueError:
        return now.told


def _choice_of_x(store: Store[Campaign]) -> None:
    def move(old: Campaign, name: str) -> Campaign:
        columns, along = old.rivals.columns, old.rivals.along
        return old.but(formulas=tuple(each.moved(columns, along, name) for each in old.formulas))

    now = store.value
    numbers = {name: name for i, name in enumerate(now.data.inputs) if i not in now.data.factors}
    if len(numbers) > 1 and any(each.entry for each in now.formulas):
        hint = "The input of the formulas from the catalogue. At first it is the one that the target follows most."
        controls.choice(
            "x is",
            numbers,
            now.rivals.along,
            lambda name: store.change(lambda old: move(old, name)),
            "x-is",
            help=hint,
        )


def _selected(now: Campaign) -> int:
    """Read anew at each edit: what is typed just after a switch is for the formula switched to."""
    return min(controls.recalled("editing-formula", 0), len(now.formulas) - 1)


def _new(now: Campaign, entry: str) -> FormulaSpec:
    made = now.rivals.of_catalogue("Line" if entry == OWN else entry)
    taken, stem = {each.name for each in now.formulas}, "Formula" if entry == OWN else entry
    name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem} {n}") not in taken)
    if entry == OWN:
        return FormulaSpec(name, made.text, tuple(made.priors(now.rivals.extents(_rows(now))).items()))
    return replace(made, name=name)
