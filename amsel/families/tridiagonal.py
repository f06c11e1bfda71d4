"""Solves with K + λI for many λ, from one reduction of K that costs a third of its eigendecomposition."""

import numpy as np
from scipy.linalg import lapack

from amsel._util.checks import Array


def shifted(gram: Array, sides: Array, shifts: Array) -> tuple[Array, Array]:
    """For each shift λ, with C = gram + λI and S = sides (n, k): SᵀC⁻¹S (k, k), and log det C."""
    count = len(gram)
    packed, diagonal, beside, scales, _ = lapack.dsytrd(gram.T, lower=1, lwork=32 * count)
    # The reflectors leave the first row alone, and are stored as those of a QR decomposition of the rest.
    rest = lapack.dormqr("L", "T", packed[1:, :-1], scales, sides[1:], lwork=sides.shape[1])[0]
    turned = np.asfortranarray(np.vstack([sides[:1], rest]))
    products, log_dets = [], []
    for shift in shifts:
        pivots, _, solved, failed = lapack.dptsv(diagonal + shift, beside, turned)
        if failed:
            raise np.linalg.LinAlgError("Rounding has made a kernel indefinite.")
        products.append(turned.T @ solved)
        log_dets.append(np.log(pivots).sum())
    return np.array(products), np.array(log_dets)
