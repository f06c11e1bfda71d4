"""What a study has learned about its formulas' parameters."""

from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from amsel._util import checks

if TYPE_CHECKING:
    import pandas as pd

    from amsel.study import Study


class Estimate(NamedTuple):
    """A parameter's median and 95% interval, and whether its posterior piles up at an end of its range."""

    median: float
    low: float
    high: float
    piles_up: bool


@runtime_checkable
class Estimating(Protocol):
    """A posterior with named parameters."""

    def estimates(self) -> dict[str, Estimate]: ...


def estimates(study: "Study") -> dict[str, dict[str, Estimate]]:
    """By hypothesis and parameter."""
    pairs = zip(study.hypotheses, study.posteriors, strict=True)
    return {
        each.name: posterior.estimates() for each, posterior in pairs if isinstance(posterior, Estimating)
    }


def parameter_rows(study: "Study") -> list[dict[str, str]]:
    return [
        {
            "Formula": name,
            "Parameter": parameter,
            "Median": f"{each.median:.4g}",
            "95% interval": f"{each.low:.4g} to {each.high:.4g}",
            "Remark": "piles up at an end of its range" if each.piles_up else "",
        }
        for name, found in estimates(study).items()
        for parameter, each in found.items()
    ]


def piled_up(study: "Study") -> str:
    """A sentence that names the parameters whose posterior piles up at an end of their range, if any does."""
    named = [
        f"{key} of {name}" for name, found in estimates(study).items() for key in found if found[key].piles_up
    ]
    return f"At an end of its range, on which the verdict then rests: {', '.join(named)}." if named else ""


def frame(study: "Study", name: str) -> "pd.DataFrame":
    import pandas as pd

    checks.one_of(name, "hypothesis", [each.name for each in study.hypotheses])
    if (found := estimates(study).get(name)) is None:
        raise ValueError(f"{name!r} has no named parameters. Name a Formula.")
    return pd.DataFrame(list(found.values()), pd.Index(found, name="parameter"), Estimate._fields)
