"""A family: a hypothesis with no hyperparameter to set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from amsel._util import checks, words
from amsel._util.checks import Array
from amsel.families import learning
from amsel.families.members import STATIONARY, FamilySpec
from amsel.hypothesis import Context, Posterior, PreparedHypothesis, check_name_and_prior, used_columns

FAMILY_KERNELS = ("linear", *STATIONARY, "periodic")
SUMS = ("linear + periodic", "smooth + periodic")
MOST_ASKED = 6
# For each kernel, its family's name and title.
_WORDS = {
    "linear": ("linear", "straight line (linear kernel)"),
    "squared-exponential": ("squared exponential", "very smooth (squared exponential kernel)"),
    "matern-52": ("Matérn 5/2", "smooth (Matérn 5/2 kernel)"),
    "matern-32": ("Matérn 3/2", "fairly smooth (Matérn 3/2 kernel)"),
    "exponential": ("exponential", "rough (exponential kernel)"),
    "periodic": ("periodic", "repeating (periodic kernel)"),
    "linear + periodic": ("linear + periodic", "line + season"),
    "smooth + periodic": ("smooth + periodic", "smooth trend + season"),
}
TITLES = dict(_WORDS.values())  # by name


@dataclass(frozen=True)
class Family:
    """A kernel from FAMILY_KERNELS or a trend plus a period, integrated over its hyperparameters.

    Inputs are scaled by the candidates' range, and y by the values observed so far. `features` lists the
    columns that it sees (default: all). Each of them that is also in `separate` has a length scale of its own;
    the others share one. Columns in `factors` hold level codes 0, 1, 2, …, and all levels are equally far apart.
    """

    name: str
    kernel: str = "squared-exponential"
    features: Sequence[int] | None = None
    prior: float = 1.0
    separate: Sequence[int] = ()
    factors: Sequence[int] = ()

    def __post_init__(self) -> None:
        checks.one_of(self.kernel, "kernel family", (*FAMILY_KERNELS, *SUMS))
        object.__setattr__(self, "separate", checks.columns(self.separate))
        object.__setattr__(self, "factors", checks.columns(self.factors))
        checks.whole(len(self.separate), "The number of inputs in question", 0, MOST_ASKED)
        if self.separate:
            checks.one_of(self.kernel, "kernel for separate length scales", STATIONARY)
        object.__setattr__(self, "prior", check_name_and_prior(self))
        if self.features is not None:
            fewest = 0 if self.separate else 1
            object.__setattr__(self, "features", checks.columns(self.features, fewest=fewest))

    @property
    def title(self) -> str:
        """The words on screen: what its kernel means, if it is named after that, and otherwise its name."""
        name, title = _WORDS[self.kernel]
        return title if self.name == name and not self.separate else self.name

    def condition(self, x: Array, y: Array) -> Posterior:
        """For numbers. Outside a study, inputs are scaled by the range of `x`."""
        return self.prepare(Context.alone(self, x, y, labels=False)).condition(x, y)

    def prepare(self, context: Context) -> PreparedHypothesis:
        rivals = [each._spec(context) for each in context.rivals if isinstance(each, Family)]
        if len(rivals) < len(context.rivals):
            raise ValueError(
                "A Family's evidence cannot be compared with another kind of hypothesis's. Use families alone."
            )
        used_columns(self.name, self.separate, context)
        used_columns(self.name, self.factors, context)
        spec = self._spec(context)
        is_periodic = self.kernel in ("periodic", *SUMS)
        if is_periodic and len(spec.columns) != 1:
            raise ValueError(f"The periodic family {self.name!r} takes one input. List it as features=[0].")
        if is_periodic and spec.columns[0] in self.factors:
            raise ValueError(
                f"The periodic family {self.name!r} has a factor as its input. Choose another kernel."
            )
        condition = partial(learning.condition, spec, rivals, context)
        return PreparedHypothesis(condition, spec.columns, learning.has_enough_data)

    def _spec(self, context: Context) -> FamilySpec:
        columns = used_columns(self.name, self.features, context)
        return FamilySpec(self.name, self.kernel, columns, list(self.separate), tuple(self.factors))


def kernel_families(inputs: int, factors: Sequence[int] = (), sums: bool = False) -> list[Family]:
    """Which kernel? Linear, squared exponential, Matérn 3/2 and exponential, and periodic for one input
    that is no factor. For such an input, `sums` adds a line and a smooth trend, each plus a period."""
    checks.whole(inputs, "The number of inputs", 1, 10**6)
    kernels = ["linear", "squared-exponential", "matern-32", "exponential"]
    if inputs == 1 and not checks.columns(factors):
        kernels += ["periodic", *SUMS] if sums else ["periodic"]
    return [Family(_WORDS[kernel][0], kernel, factors=factors) for kernel in kernels]


def input_families(
    names: Sequence[str], asked: Sequence[int] | None = None, factors: Sequence[int] = ()
) -> list[Family]:
    """Which inputs matter? A family for each subset of the columns `asked` (default: all), the empty one too,
    so that each starts at 50%. The other columns are in every family."""
    asked = checks.columns(range(len(names)) if asked is None else asked)
    checks.whole(len(asked), "The number of inputs in question", 1, MOST_ASKED)
    checks.whole(max(asked), "An input's index", 0, len(names) - 1)
    rest = [i for i in range(len(names)) if i not in asked]
    subsets = [subset for size in range(len(asked) + 1) for subset in combinations(asked, size)]
    titles = words.distinct([" + ".join(names[i] for i in subset) or "(none)" for subset in subsets])
    return [
        Family(title, "matern-52", sorted([*subset, *rest]), separate=asked, factors=factors)
        for title, subset in zip(titles, subsets, strict=True)
    ]
