"""Random numbers that are keyed by a seed and never consumed, so that a rerun gives the same."""

from collections.abc import Sequence

import numpy as np

# Streams under one seed. Strategies use 0 and 1.
DRAW, NOISE, CANDIDATES, HELD_OUT, ORDER, UNKNOWNS, SAMPLER, SAMPLES, SUBSAMPLE, RESIDUALS = range(2, 12)


def unit_noise(seed: int, x: Sequence[float], repeat: int) -> float:
    """A standard normal number that depends on the seed, the point, and how often it was measured before."""
    bits = (np.array(x, dtype=float) + 0.0).view(np.uint64).tolist()
    return float(np.random.default_rng([seed, repeat, NOISE, *bits]).standard_normal())
