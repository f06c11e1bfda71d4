"""A Study as JSON. Kernels are stored by name and rebuilt from a fixed list, so loading runs no code."""

import inspect
from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar

import numpy as np
from scipy import stats
from sklearn.gaussian_process import kernels as sk

from amsel import kernels
from amsel._util import checks, documents, words
from amsel.candidates import Observation
from amsel.families import Family
from amsel.formulas import Formula
from amsel.formulas.priors import Distribution, Interval
from amsel.hypothesis import Hypothesis

_KERNELS: dict[str, Any] = {
    name: kernel
    for module in (sk, kernels)
    for name, kernel in inspect.getmembers(module, inspect.isclass)
    if issubclass(kernel, sk.Kernel) and not inspect.isabstract(kernel) and kernel is not sk.CompoundKernel
}
# SciPy's distributions whose quantiles are quick for any arguments.
_DISTRIBUTIONS = (
    *("norm", "lognorm", "truncnorm", "halfnorm", "loguniform", "reciprocal", "expon", "gamma", "invgamma"),
    *("beta", "t", "cauchy", "halfcauchy", "laplace", "logistic", "triang", "weibull_min"),
)


def _with_distinct_names(stored: dict[str, Any]) -> dict[str, Any]:
    """In version 1, hypotheses could share a name."""
    hypotheses = stored["hypotheses"]
    for each, name in zip(hypotheses, words.distinct([each["name"] for each in hypotheses]), strict=True):
        each["name"] = name
    return stored


@dataclass(frozen=True)
class _SavedStudy(documents.Migrating):
    MIGRATIONS: ClassVar = (_with_distinct_names,)

    hypotheses: list[dict[str, Any]]
    candidates: np.ndarray
    task: str
    repeats: bool
    seed: int
    observations: tuple[Observation, ...]
    skipped: tuple[int, ...] = ()
    coarse: bool = False
    names: tuple[str, ...] = ()


def dump_study(study: dict[str, Any]) -> str:
    """From the fields of a Study."""
    saved: dict[str, Any] = study | {"hypotheses": [_saved(hypothesis) for hypothesis in study["hypotheses"]]}
    return documents.dump("study", _SavedStudy(**saved)).decode()


def _saved(hypothesis: Any) -> dict[str, Any]:
    if type(hypothesis) not in (Hypothesis, Family, Formula):
        raise ValueError(
            f"{hypothesis.name!r} is your own code, which a study file cannot hold. Save the observations yourself."
        )
    return {field.name: _plain(getattr(hypothesis, field.name)) for field in fields(hypothesis)}


def load_study(text: str | bytes) -> dict[str, Any]:
    """The fields of a Study."""
    try:
        document = documents.load("study", _SavedStudy, text)
        setup = {field.name: getattr(document, field.name) for field in fields(document)}
        setup["hypotheses"] = [_hypothesis(saved) for saved in setup["hypotheses"]]
    except ValueError as error:
        raise ValueError(f"The study cannot be loaded. {error}") from None
    except (TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(
            f"The study cannot be loaded. It is damaged ({error}). Use an unchanged copy."
        ) from None
    return setup


def _hypothesis(saved: dict[str, Any]) -> Hypothesis | Family | Formula:
    if "formula" in saved:
        return Formula(**{name: _rebuilt(value) for name, value in saved.items()})
    if isinstance(saved["kernel"], str):
        return Family(**saved)
    return Hypothesis(**{**saved, "kernel": _rebuilt(saved["kernel"])})


def _plain(value: Any) -> Any:
    if isinstance(value, sk.Kernel) and _KERNELS.get(type(value).__name__) is type(value):
        parameters = {name: _plain(each) for name, each in value.get_params(deep=False).items()}
        return {"type": type(value).__name__, "parameters": parameters}
    if isinstance(value, Interval):
        return {"type": "interval", "parameters": asdict(value)}
    if isinstance(value, Distribution):
        name = checks.one_of(value.name, "distribution for a study file", _DISTRIBUTIONS)
        return {
            "type": "distribution",
            "name": name,
            "parameters": {key: _plain(v) for key, v in value.arguments},
        }
    if callable(value):
        raise ValueError(
            f"{type(value).__name__} is your own code, which a study file cannot hold. Build a kernel "
            "from scikit-learn's or amsel's, write a formula as text, or save the observations yourself."
        )
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(each) for each in value]
    return {"type": "infinity" if value > 0 else "-infinity"} if value in (np.inf, -np.inf) else value


def _rebuilt(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_rebuilt(each) for each in value)
    if not isinstance(value, dict) or "type" not in value:
        return value
    if value["type"] in ("infinity", "-infinity"):
        return float(value["type"])
    parameters = {name: _rebuilt(each) for name, each in value["parameters"].items()}
    if value["type"] == "interval":
        return Interval(**parameters)
    if value["type"] == "distribution":
        return getattr(stats, checks.one_of(value["name"], "distribution", _DISTRIBUTIONS))(**parameters)
    if isinstance(parameters.get("length_scale"), tuple):
        checks.whole(len(parameters["length_scale"]), "The number of length scales", 1, 10**6)
        parameters["length_scale"] = list(parameters["length_scale"])
    return _KERNELS[checks.one_of(value["type"], "kernel", _KERNELS)](**parameters)
