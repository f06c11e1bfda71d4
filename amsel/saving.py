"""A Study as JSON. Kernels are stored by name and rebuilt from a fixed list, so loading runs no code."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from sklearn.gaussian_process import kernels as sk

from amsel import checks, documents
from amsel.families import Family
from amsel.hypothesis import Hypothesis
from amsel.kernels import GammaExponential, Periodic
from amsel.observation import Observation

_KERNELS = {
    kernel.__name__: kernel
    for kernel in (
        *(sk.Sum, sk.Product, sk.Exponentiation, sk.ConstantKernel, sk.WhiteKernel, sk.RBF, sk.Matern),
        *(sk.RationalQuadratic, sk.ExpSineSquared, sk.DotProduct, sk.PairwiseKernel),
        *(GammaExponential, Periodic),
    )
}


@dataclass(frozen=True)
class _SavedStudy:
    hypotheses: list[dict[str, Any]]
    candidates: np.ndarray
    task: str
    repeats: bool
    seed: int
    observations: tuple[Observation, ...]
    skipped: tuple[int, ...] = ()
    coarse: bool = False


def dump_study(hypotheses: tuple[Hypothesis | Family, ...], **rest: Any) -> str:
    saved = [{name: _plain(value) for name, value in vars(h).items()} for h in hypotheses]
    return documents.dump("study", _SavedStudy(saved, **rest)).decode()


def load_study(text: str | bytes) -> dict[str, Any]:
    """The fields of a Study."""
    try:
        document = documents.load("study", _SavedStudy, text)
        setup = {field.name: getattr(document, field.name) for field in fields(document)}
        setup["hypotheses"] = [_hypothesis(saved) for saved in setup["hypotheses"]]
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise ValueError(f"The study cannot be loaded. {error}") from None
    return setup


def _hypothesis(saved: dict[str, Any]) -> Hypothesis | Family:
    if isinstance(saved["kernel"], str):
        return Family(**saved)
    return Hypothesis(**{**saved, "kernel": _rebuilt(saved["kernel"])})


def _plain(value: Any) -> Any:
    if isinstance(value, sk.Kernel) and _KERNELS.get(type(value).__name__) is type(value):
        parameters = {name: _plain(each) for name, each in value.get_params(deep=False).items()}
        return {"type": type(value).__name__, "parameters": parameters}
    if callable(value):
        raise ValueError(
            f"{type(value).__name__} is your own code, which a study file cannot hold. Build the kernel "
            "from scikit-learn's or amsel's, or save the observations yourself."
        )
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(each) for each in value]
    return {"type": "infinity"} if value == np.inf else value


def _rebuilt(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_rebuilt(each) for each in value)
    if not isinstance(value, dict) or "type" not in value:
        return value
    if value["type"] == "infinity":
        return np.inf
    parameters = {name: _rebuilt(each) for name, each in value["parameters"].items()}
    if isinstance(parameters.get("length_scale"), tuple):
        parameters["length_scale"] = list(parameters["length_scale"])
    return _KERNELS[checks.one_of(value["type"], "kernel", _KERNELS)](**parameters)
