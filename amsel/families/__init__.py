"""Hypotheses that integrate over their hyperparameters.

`members` are the kernels of a family, `grids`, `strengths` and `seasons` choose among them, `likelihoods` weigh
each, `learning` puts those together, and `mixture` averages them.
"""

from amsel.families.family import Family, input_families, kernel_families

__all__ = ["Family", "input_families", "kernel_families"]
