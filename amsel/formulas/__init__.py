"""A user's equation as a hypothesis. Read `formula` first; it parses by `expressions` and integrates by `sampler`."""

from amsel.formulas.formula import Formula

__all__ = ["Formula"]
