"""A hypothesis that is an equation with unknown parameters."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from amsel._util.checks import Array
from amsel.formulas import expressions, marginals, names, posterior, priors
from amsel.formulas.bound import NOISE, RELATIVE_NOISE, BoundFormula
from amsel.formulas.posterior import FormulaPosterior
from amsel.formulas.priors import Prior
from amsel.hypothesis import Context, PreparedHypothesis, check_name_and_prior

MOST_PARAMETERS = 8


@dataclass(frozen=True, init=False)
class Formula:
    """`formula` is a text, or a function of NumPy arrays, in the names of inputs and `parameters`. An input's name
    may leave out its unit, as S does for `S (mM)`, and a study's only input can also be called x.

    A parameter's prior is a pair (uniform), a pair with "log", a frozen SciPy distribution, or a number (fixed).
    `noise` is a standard deviation: a number, a pair (log-uniform) or a distribution. `relative_noise`, given in the
    same ways, grows with the value: sd² = noise² + (relative_noise · value)². Labels need neither, and the formula is
    then the chance of class 1.
    """

    name: str
    formula: str | Callable[..., Any]
    parameters: tuple[tuple[str, Prior], ...]
    noise: Prior | None
    prior: float
    relative_noise: Prior | None

    def __init__(
        self,
        name: str,
        formula: str | Callable[..., Any],
        parameters: Mapping[str, Any] | Sequence[tuple[str, Any]] = (),
        noise: Any = None,
        prior: float = 1.0,
        relative_noise: Any = None,
    ) -> None:
        if not isinstance(formula, str) and not callable(formula):
            raise ValueError(
                f"The formula of {name!r} is neither a text nor a function. Pass one, as 'a * x + b'."
            )
        try:
            given = dict(parameters)
        except (TypeError, ValueError):
            raise ValueError(
                "parameters is not a mapping. Pass each one's prior by name, as {'a': (0, 1)}."
            ) from None
        listed = tuple((key, priors.read(value, key)) for key, value in given.items())
        sd = None if noise is None else priors.read(noise, NOISE, log=True)
        relative = None if relative_noise is None else priors.read(relative_noise, RELATIVE_NOISE, log=True)
        for field, value in zip(fields(self), (name, formula, listed, sd, prior, relative), strict=True):
            object.__setattr__(self, field.name, value)
        object.__setattr__(self, "prior", check_name_and_prior(self))
        if (unknown := sum(not priors.is_fixed(each) for _, each in listed)) > MOST_PARAMETERS:
            raise ValueError(
                f"{name!r} has {unknown} unknown parameters. Fix some, to leave at most {MOST_PARAMETERS}."
            )
        if unused := [key for key in given if key not in self.names]:
            raise ValueError(
                f"{unused[0]!r} has a range, but {name!r} does not use it. Remove it, or check its spelling."
            )
        self._check_noise()

    def _check_noise(self) -> None:
        parameters = dict(self.parameters)
        far_below = np.array([-8.0])  # a z, at the lower end of any prior
        if NOISE in parameters or (self.relative_noise and RELATIVE_NOISE in parameters):
            taken = NOISE if NOISE in parameters else RELATIVE_NOISE
            raise ValueError(
                f"A parameter is called {taken!r}, as the measurements' sd is. Give it another name."
            )
        if self.noise and not self.noise.from_normal(far_below) >= 1e-60:
            raise ValueError(f"The noise of {self.name!r} can be 0 or less. Keep it above 0.")
        if self.relative_noise and not self.relative_noise.from_normal(far_below) >= 0:
            raise ValueError(f"The relative noise of {self.name!r} can be negative. Keep it at 0 or above.")
        if self.relative_noise and not self.noise:
            raise ValueError(
                f"{self.name!r} has a relative noise alone, so a value of 0 would have none. Pass a noise= too."
            )

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the inputs and parameters that it uses."""
        if isinstance(self.formula, str):
            return expressions.parse(self.formula).names
        arguments = _arguments(self.formula)
        return tuple(name for name, needed in arguments.items() if needed or name in dict(self.parameters))

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name not in dict(self.parameters))

    def condition(self, x: Array, y: Array) -> FormulaPosterior:
        """x has the inputs in the order in which the formula names them. With no noise, y holds labels."""
        context = Context.alone(self, x, y, labels=self.noise is None)
        inputs = self.inputs if len(self.inputs) == x.shape[1] else context.names
        return posterior.condition(self.bind(inputs, context.labels), context.seed, x, y)

    def prepare(self, context: Context) -> PreparedHypothesis:
        bound = self.bind(context.names, context.labels)
        return PreparedHypothesis(partial(posterior.condition, bound, context.seed), bound.used)

    def parameter_table(self, fitted: FormulaPosterior) -> pd.DataFrame:
        """What `Study.parameters` gives for this formula."""
        if not fitted.defined:
            raise ValueError(
                f"{self.name!r} is undefined at the measured points. Change the formula, or its ranges."
            )
        found = marginals.estimates(fitted)
        index = pd.Index(found, name="parameter")
        return pd.DataFrame(list(found.values()), index, marginals.Estimate._fields)

    def bind(self, inputs: Sequence[str], labels: bool) -> BoundFormula:
        """The formula, tied to a study's `inputs`."""
        if self.noise is None and not labels:
            raise ValueError(
                f"Formula {self.name!r} has no noise. Pass its standard deviation, or a range, as noise=."
            )
        if both := [name for name, _ in self.parameters if name in inputs]:
            raise ValueError(
                f"{both[0]!r} is both an input and a parameter of {self.name!r}. Rename the parameter."
            )
        named = _arguments(self.formula) if callable(self.formula) else self.inputs
        columns = {name: inputs.index(name) for name in named if name in inputs}
        columns |= {name: self._column(name, inputs) for name in self.inputs}
        noise = {} if labels else {NOISE: self.noise, RELATIVE_NOISE: self.relative_noise}
        return BoundFormula(
            partial(self._evaluate, (*columns, *dict(self.parameters))),
            columns,
            dict(self.parameters),
            {name: each for name, each in noise.items() if each},
        )

    def _column(self, name: str, inputs: Sequence[str]) -> int:
        """The column of the input that this name stands for."""
        if found := names.matched([name], inputs):
            return inputs.index(found[name])
        if callable(self.formula) and len(self.inputs) == len(inputs) == 1:
            return 0
        if alike := names.with_unit(name, inputs):
            raise ValueError(
                f"{self.name!r} uses {name!r}, which could be {' or '.join(map(expressions.quoted, alike[:12]))}. "
                "Write the one that you mean in full, with its backticks."
            )
        raise ValueError(
            f"{self.name!r} uses {name!r}, which is no input and has no range. Give it a range, or use an "
            f"input: {', '.join(map(expressions.quoted, inputs[:12]))}."
        )

    def _evaluate(self, arguments: Sequence[str], values: Mapping[str, Any]) -> Any:
        if isinstance(self.formula, str):
            return expressions.parse(self.formula).evaluate(values)
        try:
            result = self.formula(**{name: values[name] for name in arguments})
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"The function of {self.name!r} failed on arrays ({error}). Write it with NumPy."
            ) from error
        if result is None:
            raise ValueError(f"The function of {self.name!r} returns nothing. Return its values.")
        return result


def _arguments(function: Callable[..., Any]) -> dict[str, bool]:
    """For each argument's name, whether it is required."""
    return {
        each.name: each.default is each.empty
        for each in inspect.signature(function).parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }
