"""A kernel on some of the inputs, which caches its covariances with the candidates."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.gaussian_process.kernels import Kernel

from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel._util.spacing import blocks

MAX_CACHED_FLOATS = 11_000_000


class Covariance:
    """Studies made from one another share this, so a step evaluates the kernel at one new point only."""

    def __init__(self, kernel: Kernel, features: Sequence[int] | None, candidates: Array) -> None:
        self._kernel = kernel
        self._columns = slice(None) if features is None else list(features)
        self.candidates = candidates
        self._rows: dict[bytes, Array] = {}

    def within(self, x: Array) -> Array:
        """(n, D) → (n, n)."""
        return self._kernel(x[:, self._columns]) if len(x) else np.empty((0, 0))

    def between(self, x: Array, points: Array) -> Array:
        """(n, D), (N, D) → (n, N)."""
        if not len(x):
            return np.empty((0, len(points)))
        x = x[:, self._columns]
        return np.hstack([self._kernel(x, points[block, self._columns]) for block in blocks(len(points))])

    def diagonal(self, points: Array) -> Array:
        """(N, D) → (N,)."""
        if points is self.candidates:
            return self._diagonal
        return np.asarray(self._kernel.diag(points[:, self._columns]), dtype=float)

    def reduce_by_blocks(
        self, x: Array, points: Array, reduce: Callable[[Array], tuple[Array, Array]]
    ) -> tuple[Array, Array]:
        """Apply `reduce`, (n, B) → two of (B,), to the covariances of `x` with each block of `points`."""
        if points is self.candidates and 0 < len(x) * len(points) <= MAX_CACHED_FLOATS:
            return reduce(self._with_candidates(x))
        parts = [reduce(self.between(x, points[block])) for block in blocks(len(points))]
        mean, explained = (np.concatenate(part) for part in zip(*parts, strict=True))
        return mean, explained

    @cached
    def _diagonal(self) -> Array:
        return np.asarray(self._kernel.diag(self.candidates[:, self._columns]), dtype=float)

    def _with_candidates(self, x: Array) -> Array:
        keys = [point.tobytes() for point in x]
        known = self._rows  # read once: another thread may replace it
        rows = {key: known[key] for key in keys if key in known}
        new = [i for i, key in enumerate(keys) if key not in known]
        if new:
            rows.update(zip([keys[i] for i in new], self.between(x[new], self.candidates), strict=True))
            self._rows = rows
        return np.array([rows[key] for key in keys])
