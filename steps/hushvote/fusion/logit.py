"""A conditional logit: each candidate of a slot has a linear score, and their softmax gives its probability.

Candidates stand slot after slot. `slot` is each one's slot, and `starts` each slot's first candidate.
"""

from typing import Any

import numpy as np
lazy from scipy.optimize import minimize

from hushvote.arrays import Array


def log_probabilities(scores: Array, slot: Array, starts: Array) -> Array:
    shifted = scores - np.maximum.reduceat(scores, starts)[slot]
    return shifted - np.log(np.add.reduceat(np.exp(shifted), starts))[slot]


def winners(scores: Array, slot: Array, starts: Array) -> Array:
    """Each slot's best candidate; of equals, the first."""
    best = np.flatnonzero(scores >= np.maximum.reduceat(scores, starts)[slot] - 1e-9)
    return best[np.unique(slot[best], return_index=True)[1]]


def fit(features: Any, slot: Array, is_right: Array, prior: Array, penalty: float) -> Array:
    """The likeliest weights, held near `prior` by an L2 penalty. Every slot has one right candidate.

    `features` (candidates, weights) may be sparse.
    """
    if not len(slot):
        return prior
    _, starts, slot = np.unique(slot, return_index=True, return_inverse=True)

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        logs, moved = log_probabilities(features @ weights, slot, starts), weights - prior
        loss = penalty / 2 * moved @ moved - logs[is_right].sum()
        return loss, features.T @ (np.exp(logs) - is_right) + penalty * moved

    return minimize(loss_and_gradient, prior, jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x
