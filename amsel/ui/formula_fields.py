"""Editing a formula, and showing its parameters. "Step through" and "Your data" share both."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

import streamlit as st

from amsel.advisor.estimates import parameter_rows
from amsel.figures import parameters
from amsel.figures.style import Pen
from amsel.formulas import marginals, priors
from amsel.formulas.posterior import FormulaPosterior
from amsel.formulas.priors import Interval
from amsel.study import Study
from amsel.ui.shell import controls, forms, prose
from amsel.ui.shell.chart import chart

RANGE_HELP = (
    "As 1 to 8, 0.01..1 or -pi..pi. Add :log if each factor of ten is as likely. One number fixes it."
)


def editor(
    formula: str,
    ranges: Mapping[str, Interval | None],
    rewritten: Callable[[str], object],
    ranged: Callable[[str, str], object],
    key: str,
    owner: str,
    *,
    inputs: Mapping[str, str],
) -> None:
    """`ranged` gets a parameter's name, and the text typed as its range. `owner` names the formula.

    `inputs` has an input's title for each of the formula's names that matches one. A name that is in `ranges` too
    is a parameter.
    """
    hint = "Use + - * / ^, exp, log, sqrt, sin and the like. Put a name with spaces in `backticks`."
    forms.line("Formula", formula, rewritten, f"{key}-formula", help=hint, owner=owner)
    prose.formula(formula)
    prose.caption(*_roles(inputs, ranges))
    rows = [
        forms.setting(
            f"Range of {name}",
            str(interval or ""),
            partial(ranged, name),
            f"{key}-range-{name}",
            placeholder="0.01..1",
            help=RANGE_HELP,
            owner=owner,
        )
        for name, interval in ranges.items()
    ]
    forms.form(f"{key}-ranges", rows)


def _roles(inputs: Mapping[str, str], ranged: Collection[str]) -> list[str]:
    """Sentences that say which names were taken as inputs, and which as parameters."""
    taken = [
        name if name == title else f"{name}, which is “{title}”"
        for name, title in inputs.items()
        if name not in ranged
    ]
    said = [
        f"Input{'s' if len(taken) > 1 else ''}: {'; '.join(taken) or 'none'}.",
        f"Parameter{'s' if len(ranged) > 1 else ''}: {', '.join(ranged) or 'none'}.",
    ]
    return said + [
        f"{name} has a range, so it is a parameter. For the input, write `{title}`, with the backticks."
        for name, title in inputs.items()
        if name in ranged
    ]


def typed_range(typed: str, name: str, present: Collection[str]) -> Interval:
    """The formula may have changed since the field was drawn. `present` are the parameters that it has now."""
    if name not in present:
        raise ValueError(f"The formula no longer has a parameter {name}.")
    return priors.typed(typed)


def estimates(study: Study, pens: Sequence[Pen]) -> None:
    """A table of every formula's parameters, and the posterior of one formula's."""
    prose.table(parameter_rows(study))
    fits = {
        i: each
        for i, each in enumerate(study.posteriors)
        if isinstance(each, FormulaPosterior) and each.formula.unknown and each.defined
    }
    if not fits:
        return
    index, choose = controls.remembered("posterior-of", None)
    index = index if index in fits else max(fits, key=lambda i: study.probabilities[i])
    controls.choice(
        "Posterior under",
        {i: study.hypotheses[i].name for i in fits},
        index,
        choose,
        "posterior-of",
        width=320,
    )
    names = [name for name in marginals.estimates(fits[index]) if name in fits[index].formula.unknown]
    for first in range(0, len(names), 4):
        for number, column in zip(range(first, len(names)), st.columns(4), strict=False):
            with column:
                figure = parameters.posterior(fits[index], names[number], pens[index])
                chart(figure, f"posterior-{number}", "A parameter's posterior", 170, fixed=True)
