"""What a study has learned about its formulas' parameters."""

from amsel.formulas import marginals
from amsel.formulas.marginals import Estimate
from amsel.formulas.posterior import FormulaPosterior
from amsel.study import Study


def fits(study: Study) -> dict[str, FormulaPosterior]:
    """Of the study's formulas, by name."""
    pairs = zip(study.hypotheses, study.posteriors, strict=True)
    return {each.name: posterior for each, posterior in pairs if isinstance(posterior, FormulaPosterior)}


def estimates(study: Study) -> dict[str, dict[str, Estimate]]:
    """By formula and parameter."""
    return {name: marginals.estimates(fit) for name, fit in fits(study).items()}


def parameter_rows(study: Study) -> list[dict[str, str]]:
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
