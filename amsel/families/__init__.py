"""Hypotheses that integrate over their hyperparameters.

A family's `members` are kernels, one for each setting of the hyperparameters. `length_scales` and `periods` choose
the members, a likelihood gives the evidence of each, and `mixture` averages them. `learning` puts these together.
"""

from amsel.families.family import Family, input_families, kernel_families

__all__ = ["Family", "input_families", "kernel_families"]
