"""What a study has learned about its formulas' parameters."""

from typing import TYPE_CHECKING

from amsel._util import checks
from amsel.formulas import marginals
from amsel.formulas.fits import Fit
from amsel.formulas.marginals import Estimate

if TYPE_CHECKING:
    import pandas as pd

    from amsel.study import Study


def fits(study: "Study") -> dict[str, Fit]:
    """Of the study's formulas, by name."""
    pairs = zip(study.hypotheses, study.posteriors, strict=True)
    return {each.name: posterior for each, posterior in pairs if isinstance(posterior, Fit)}


def estimates(study: "Study") -> dict[str, dict[str, Estimate]]:
    """By formula and parameter."""
    return {name: marginals.estimates(fit) for name, fit in fits(study).items()}


def parameter_rows(study: "Study") -> list[dict[str, str]]:
    """As the pages show them: with no number that only reflects the prior."""
    rows = []
    for name, fit in fits(study).items():
        if not fit.defined:
            rows.append((name, "all", "", "", "undefined at the measured points"))
        for parameter, each in marginals.estimates(fit).items():
            numbers = _written(each) if each.determined else ("", "")
            rows.append((name, parameter, *numbers, each.remark))
    return [
        dict(zip(("Formula", "Parameter", "Median", "95% interval", "Remark"), row, strict=True))
        for row in rows
    ]


def _written(estimate: Estimate) -> tuple[str, str]:
    """To four digits, or as many more as it takes to show the interval's width."""
    width, size = estimate.high - estimate.low, abs(estimate.median)
    digits = next((count for count in range(4, 15) if not width or width * 10.0 ** (count - 2) >= size), 15)
    return f"{estimate.median:.{digits}g}", f"{estimate.low:.{digits}g} to {estimate.high:.{digits}g}"


def frame(study: "Study", name: str) -> "pd.DataFrame":
    import pandas as pd

    checks.one_of(name, "hypothesis", [each.name for each in study.hypotheses])
    if (fit := fits(study).get(name)) is None:
        raise ValueError(f"{name!r} has no named parameters. Name a Formula.")
    if not fit.defined:
        raise ValueError(f"{name!r} is undefined at the measured points. Change the formula, or its ranges.")
    found = marginals.estimates(fit)
    return pd.DataFrame(list(found.values()), pd.Index(found, name="parameter"), Estimate._fields)
