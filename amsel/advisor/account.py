"""A campaign in sentences, and as the JSON of `amsel suggest`. Rows count from 1."""

from typing import Any

import numpy as np

from amsel._util.words import listing, percent
from amsel.advisor import advice, conclusion, effects, guesses
from amsel.advisor.campaign import Campaign
from amsel.advisor.effects import Effect
from amsel.advisor.entries import Proposal
from amsel.advisor.estimates import estimates, fits
from amsel.formulas import marginals
from amsel.formulas.bound import RELATIVE_NOISE
from amsel.formulas.posterior import FormulaPosterior
from amsel.measurements.target import LIMITS

_FAMILIES = (
    "Each hypothesis is a Gaussian process whose length scale, amplitude and noise are integrated out."
)
_FORMULAS = (
    "Each hypothesis is a formula whose parameters are integrated out over their ranges, by Monte Carlo. A verdict "
    "must also stand with wider ranges, and the leader's errors must follow no input."
)
_METHOD = (
    "Its probability follows from Bayes' rule. Log scales and slips are chosen by the evidence beforehand. The fit is "
    "checked by predicting each value from the others. A verdict must stand with the slips kept, and within the errors "
    "of the integrals. An effect is the prediction's largest rise or fall along one input, "
    "averaged over the others. The next rows are those that score highest by the strategy; MaxCE (Kulick, Lieck and "
    "Toussaint 2014) asks where the answer is expected to change the probabilities most. A winner is only the best on "
    "the list."
)


def method(campaign: Campaign) -> str:
    return f"{_FORMULAS if campaign.question == 'formula' else _FAMILIES} {_METHOD}"


def formulas(campaign: Campaign) -> list[str]:
    """Each with its ranges and the inputs that it names without their units, and then the noise's range."""
    if campaign.question != "formula":
        return []
    said, rivals, rows = [], campaign.rivals, campaign.used
    extents, noise = rivals.extents(rows), rivals.noise_prior(rows)
    for each in campaign.formulas:
        ranges = [f"{name} = {prior}" for name, prior in each.priors(extents).items()]
        inputs = each.inputs(extents).items()
        shortened = [f"; {name} is “{title}”" for name, title in inputs if name not in (title, "x")]
        said.append(f"{each.name}: {', '.join([each.text, *ranges])}{''.join(shortened)}")
    return [*said, f"Noise (sd): {noise}"] if noise else said


def reading(campaign: Campaign) -> str:
    data, measured = campaign.data, campaign.measured
    kind = (
        "numbers" if measured.classes is None else f"classes: {' and '.join(measured.classes) or 'to come'}"
    )
    inputs = [
        f"{name} ({len(levels)} levels)" if levels else name
        for name, levels in zip(data.inputs, data.levels, strict=True)
    ]
    used, labelled = len(set(map(campaign.numbering.row, data.cells.tolist()))), (~np.isnan(data.y)).sum()
    values = f"with {labelled:,} values in {len(campaign.targets)} columns"
    values = values if campaign.replicates else f"{labelled:,} labelled"
    return (
        f"Rows: {len(campaign.table):,} read, {used:,} used, {values}. "
        f"Target: {measured.name} ({kind}). Inputs: {listing(inputs, 12)}."
    )


def scales(campaign: Campaign) -> dict[str, str]:
    """Of the columns of numbers."""
    data, scaling = campaign.data, campaign.scaling
    each = {name: scaling.inputs[i].name for i, name in enumerate(data.inputs) if i not in data.factors}
    return each if campaign.measured.classes is not None else each | {campaign.target: scaling.target.name}


def treatment(campaign: Campaign) -> list[str]:
    """What was done with the values, where that is not plain."""
    logs = [name for name, scale in scales(campaign).items() if scale == "log"]
    said = [f"On a log scale: {listing(logs, 12)}."] if logs else []
    if campaign.question == "formula":  # whose results no scale changes
        said = _about_formulas(campaign)
    if bounded := campaign.measured.bounded:
        rows = listing(list(map(campaign.numbering.label, bounded)), 8)
        said.append(f"{LIMITS}: row {rows}.")
    return [*guesses.in_words(campaign), *said]


def _about_formulas(campaign: Campaign) -> list[str]:
    said = [
        f"“{name}” is undefined at the measured points{_where_undefined(campaign, fit)}, so it has no probability."
        for name, fit in fits(campaign.study).items()
        if not fit.defined
    ]
    if campaign.unused_inputs:
        said.append(f"No formula uses {listing(campaign.unused_inputs, 12)}.")
    if (share := proportional_noise(campaign)) is not None and len(campaign.used) >= 3:
        kind = "noise in proportion to the value" if share > 0.5 else "even noise"
        said.append(f"The data favour {kind}, with {percent(max(share, 1 - share))}.")
    return said


def _where_undefined(campaign: Campaign, fit: FormulaPosterior) -> str:
    never = fit.x[np.isnan(fit.curves(fit.x)).all(axis=0)]
    if not len(never) or not fit.formula.columns:
        return ""
    data, columns = campaign.data, fit.formula.used
    point = min(never.tolist())
    return f" (such as {', '.join(f'{data.inputs[i]} = {data.value(i, point[i])}' for i in columns)})"


def proportional_noise(campaign: Campaign) -> float | None:
    """The probability that the noise grows with the value, where that is open."""
    each = list(fits(campaign.study).values())
    if not each or RELATIVE_NOISE not in each[0].formula.noise_priors:
        return None
    return float(campaign.study.probabilities @ [marginals.proportional_share(fit) for fit in each])


def _rounded(value: float, spread: float = np.inf) -> str:
    """To three digits, or to more if the values' `spread` is small beside it. 1230 stays 1230, without an exponent."""
    digits = 3 + (int(np.log10(abs(value) / spread)) if 0 < spread < abs(value) else 0)
    return f"{float(f'{value:.{digits}g}'):.{max(digits, 9)}g}"


def suspects(campaign: Campaign) -> dict[int, str]:
    """A sentence for each slip, by its cell."""
    data, back, said = campaign.data, campaign.scaling.target.back, {}
    for position in campaign.slips:
        expected = back(campaign.study.predict(campaign.points(data.x[[position]])).average)[0]
        cell, spread = int(data.cells[position]), np.ptp(data.y[campaign.used])
        said[cell] = (
            f"Row {campaign.numbering.label(cell)} looks like a slip, and is left out: it holds "
            f"{data.y[position]:.10g}, where the other rows suggest {_rounded(expected, spread)}."
        )
    return said


def set_aside(campaign: Campaign) -> list[str]:
    data = campaign.data
    return [
        *campaign.table.notes,
        *(f"Column '{name}': {reason}" for name, reason in data.columns_aside.items()),
        *(f"Row {row + 1}: {reason}" for row, reason in data.rows_aside.items()),
        *(
            f"Row {campaign.numbering.label(cell)}: failed or skipped, so never proposed"
            for cell in sorted(campaign.measured.failed)
        ),
    ]


def row_name(campaign: Campaign, row: int) -> str:
    """Of a row to measure: with its own name, if the table's first column gives each one, and the replicate."""
    first = campaign.table.columns[0]
    names = first.name in campaign.data.columns_aside and len(set(first.texts.tolist())) == len(first.texts)
    own = f" ({first.name} {first.texts[row][:40]})" if names and first.texts[row] != str(row + 1) else ""
    if not campaign.replicates:
        return f"row {row + 1}{own}"
    column = campaign.numbering.column(campaign.cell_to_fill(row))
    return f"row {row + 1}{own}, {'column ' * column.isdecimal()}{column}"


def where(campaign: Campaign, proposal: Proposal, most: int = 8) -> str:
    pairs = zip(campaign.data.inputs, campaign.data.shown(proposal.x), strict=True)
    return listing([f"{name} = {value}" for name, value in pairs], most)


def effect_row(campaign: Campaign, effect: Effect) -> dict[str, str]:
    data, classes = campaign.data, campaign.measured.classes
    low, size, high = map(_rounded, effect.size)
    start, end = (data.value(effect.column, value, 4) for value in effect.ends)
    of = campaign.measured.name if classes is None else f"the chance of {classes[-1]}"
    cells = (f"{start} → {end}", size, f"{low} to {high}") if effect.size.any() else ("", "none seen", "")
    titles = "From, to", f"Change in {of}", "95% interval"
    return {"Input": data.inputs[effect.column], **dict(zip(titles, cells, strict=True))}


def summary(campaign: Campaign) -> dict[str, Any]:
    study, data, found = campaign.study, campaign.data, conclusion.conclude(campaign)
    names = [each.name for each in study.hypotheses]
    parameters = {
        name: {key: each._asdict() for key, each in found.items()} for name, found in estimates(study).items()
    }
    numbering = campaign.numbering
    batch = [each.row for each in advice.proposals(campaign) if each.row is not None]
    cells = {
        "suspects": data.cells[campaign.slips].tolist(),
        "next": list(map(campaign.cell_to_fill, batch)),
        "again": found.again,
    }
    rows = {key: [numbering.row(cell) + 1 for cell in listed] for key, listed in cells.items()}
    columns = {key: list(map(numbering.column, listed)) for key, listed in cells.items()}
    return {
        "rows": len(campaign.table),
        "labelled": len(campaign.told),
        "target": campaign.target,
        "classes": campaign.measured.classes,
        "columns": data.inputs,
        "scales": scales(campaign),
        "suspects": rows["suspects"],
        "probabilities": dict(zip(names, study.probabilities.tolist(), strict=True)),
        "errors": dict(zip(names, study.errors.tolist(), strict=True)),
        **({"inputs": conclusion.input_probabilities(campaign)} if campaign.question == "features" else {}),
        **({"parameters": parameters, "formulas": formulas(campaign)} if parameters else {}),
        **({"proportional_noise": proportional_noise(campaign)} if parameters else {}),
        "period": conclusion.period(campaign),
        "effects": {
            data.inputs[each.column]: dict(zip(("low", "size", "high"), each.size.tolist(), strict=True))
            for each in effects.effects(campaign)
        },
        "verdict": found.winner,
        "adequate": found.fit and found.fit.adequate,
        "next": rows["next"],
        "again": rows["again"],
        **({"replicates": {"columns": campaign.targets, **columns}} if campaign.replicates else {}),
        "stop": found.stop,
        "set_aside": [*set_aside(campaign), *suspects(campaign).values()],
        "conclusion": " ".join([found.headline, *found.details]),
        "notes": treatment(campaign),
    }
