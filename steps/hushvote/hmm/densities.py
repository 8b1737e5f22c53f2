"""Diagonal Gaussian mixtures over many frames at once, for our HMMs and for Kaldi's models alike.

Frames run along the last axis, so that the sums over a mixture's components are vector operations.
"""

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import vectorised


def expand(frames: Array) -> Array:
    """[x, x², 1] for each frame. Shapes: (T, D) to (2D + 1, T)."""
    dimension = frames.shape[1]
    expanded = np.empty((2 * dimension + 1, len(frames)), np.float32)
    expanded[:dimension] = frames.T
    np.square(expanded[:dimension], out=expanded[dimension:-1])
    expanded[-1] = 1
    return expanded


@vectorised
def _coefficients(log_weights: Array, means: Array, variances: Array, log_variances: Array, scale: np.float32) -> Array:
    components, dimension = means.shape
    joined, half = np.empty((components, 2 * dimension + 1), np.float32), np.float32(0.5)
    for component in range(components):
        linear, square, total = joined[component], joined[component, dimension:], np.float32(0)
        for d in range(dimension):
            precision = np.float32(1) / variances[component, d]
            linear[d], square[d] = scale * precision * means[component, d], -half * scale * precision
            total += log_variances[component, d] + precision * means[component, d] ** 2
        joined[component, -1] = log_weights[component] - scale * (total + dimension * np.log(2 * np.pi)) / 2
    return joined


def coefficients(weights: Array, means: Array, variances: Array, scale: float = 1) -> Array:
    """W such that `W @ expand(x)` is log weight + scale · log N(x; mean, variance) (Nilsson et al., eq. 11).

    Shapes: weights (...), means and variances (..., D); the result is (components, 2D + 1).
    """
    means, variances = (np.ascontiguousarray(each, np.float32).reshape(weights.size, -1) for each in (means, variances))
    return _coefficients(np.log(weights).ravel(), means, variances, np.log(variances), np.float32(scale))


@vectorised
def _exp(x: np.float32) -> np.float32:
    """exp(x) for x ≤ 0 to six digits, floored far above the denormals. Unlike libm's, it vectorises."""
    x = max(x, np.float32(-40)) * np.float32(1.442695041)
    whole = np.floor(x)
    part = x - whole
    series = np.float32(0.001877577) * part + np.float32(0.008989340)
    series = (series * part + np.float32(0.05582632)) * part + np.float32(0.2401536)
    series = (series * part + np.float32(0.6931531)) * part + np.float32(0.9999999)
    return series * np.int32((np.int32(whole) + np.int32(127)) << np.int32(23)).view(np.float32)


@vectorised
def _sum_components(terms: Array, bounds: Array, peaks: Array, totals: Array) -> None:
    frames = terms.shape[1]
    for mixture in range(len(bounds) - 1):
        peak, total = peaks[mixture], totals[mixture]
        for t in range(frames):
            peak[t] = terms[bounds[mixture], t]
            total[t] = 0
        for component in range(bounds[mixture] + 1, bounds[mixture + 1]):
            row = terms[component]
            for t in range(frames):
                peak[t] = max(peak[t], row[t])
        for component in range(bounds[mixture], bounds[mixture + 1]):
            row = terms[component]
            for t in range(frames):
                row[t] = _exp(row[t] - peak[t])
                total[t] += row[t]


def sum_components(terms: Array, bounds: Array) -> tuple[Array, Array]:
    """Each mixture's log density (eq. 12), from the log terms (components, T) between consecutive `bounds`.

    `terms` is overwritten: divided by the second result, it gives each component's share of its mixture.
    Both results have the shape (mixtures, T).
    """
    peaks, totals = np.empty((2, len(bounds) - 1, terms.shape[1]), np.float32)
    _sum_components(terms, bounds, peaks, totals)
    peaks += np.log(totals)
    return peaks, totals


def even_bounds(mixtures: int, components_each: int) -> Array:
    return np.arange(mixtures + 1) * components_each
