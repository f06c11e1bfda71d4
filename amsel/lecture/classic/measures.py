"""Utilities of class probabilities, whose last axis is the classes. Higher is more worth asking."""

import numpy as np
from scipy.special import entr

from amsel._util.checks import Array


def least_confident(p: Array) -> Array:
    return 1 - p.max(axis=-1)


def margin(p: Array) -> Array:
    """1 minus the lead of the likeliest class over the second."""
    ordered = np.sort(p, axis=-1)
    return 1 - ordered[..., -1] + ordered[..., -2]


def entropy(p: Array) -> Array:
    return entr(p).sum(axis=-1)


def vote_entropy(committee: Array) -> Array:
    """The entropy of the members' votes. `committee` has shape (members, N, classes)."""
    return entropy(np.eye(committee.shape[-1])[committee.argmax(axis=-1)].mean(axis=0))


def kl_to_mean(committee: Array) -> Array:
    return np.maximum(entropy(committee.mean(axis=0)) - entropy(committee).mean(axis=0), 0)


UNCERTAINTY = {"least-confident": least_confident, "margin": margin, "label-entropy": entropy}


def scaled(name: str, p: Array) -> Array:
    """A measure as a share of its highest value, which it has where all classes are equally likely."""
    return UNCERTAINTY[name](p) / UNCERTAINTY[name](np.full(p.shape[-1], 1 / p.shape[-1]))
