"""State probabilities over time, for one chain or for the product of two."""

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import vectorised

NEGLIGIBLE = 1e-9


@vectorised
def _predict(likelihoods: Array, start: Array, outer: Array, inner: Array) -> Array:
    """At each frame, the scaled probabilities given the earlier frames alone.

    Taking the two chains in turn costs UN² + U²N a frame, where their Kronecker product would cost U²N².
    """
    frames, rows, columns = likelihoods.shape
    predicted = np.zeros((frames, rows, columns), np.float32)
    predicted[0] = start
    moved = np.empty((rows, columns), np.float32)
    for t in range(frames - 1):
        total = np.float32(0)
        for u in range(rows):
            for i in range(columns):
                total += predicted[t, u, i] * likelihoods[t, u, i]
                moved[u, i] = 0
        for u in range(rows):
            for i in range(columns):
                share = predicted[t, u, i] * likelihoods[t, u, i] / total
                if share > NEGLIGIBLE:
                    for j in range(columns):
                        moved[u, j] += share * inner[i, j]
        for u in range(rows):
            for v in range(rows):
                for j in range(columns):
                    predicted[t + 1, v, j] += outer[u, v] * moved[u, j]
    return predicted


def state_probabilities(log_densities: Array, start: Array, outer: Array, inner: Array, *, smooth: bool) -> Array:
    """The scaled forward variable, or with `smooth` the posterior given all frames.

    The states are pairs: u moves by `outer` (U, U) and i by `inner` (N, N). Shapes: (U·N, T) in and out.
    """

    def single(array: Array) -> Array:
        return np.ascontiguousarray(array, np.float32)

    relative = np.exp(np.maximum(log_densities - log_densities.max(axis=0), -40))
    likelihoods = single(relative.T).reshape(-1, len(outer), len(inner))
    start = single(start).reshape(likelihoods.shape[1:])
    joint = likelihoods * _predict(likelihoods, start, single(outer), single(inner))
    if smooth:
        joint /= joint.sum(axis=(1, 2), keepdims=True)
        joint *= _predict(single(likelihoods[::-1]), np.ones_like(start), single(outer.T), single(inner.T))[::-1]
    joint = joint.reshape(len(joint), -1)
    return (joint / joint.sum(axis=1, keepdims=True)).T
