"""fMLLR (Gales, 1998) for decoding: what Kaldi's gmm-est-fmllr computes, with the statistics as matrix products."""

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import vectorised
from hushvote.recognisers.kaldi.likelihoods import Gmms

LEAST_FRAMES = 500  # Kaldi's; a speaker with fewer is left unadapted
ITERATIONS = 40
BLOCK = 512


@vectorised
def _expected_coefficients(coefficients: Array, judge: Array, bounds: Array, frames: Array, pdfs: Array) -> Array:
    """Each frame's Gaussian coefficients, averaged within its pdf by the posteriors that `judge` gives."""
    dimension = frames.shape[1]
    expected = np.zeros((len(frames), 2 * dimension), np.float32)
    shares = np.empty(np.diff(bounds).max(), np.float32)
    for t in range(len(frames)):
        first, count = bounds[pdfs[t]], bounds[pdfs[t] + 1] - bounds[pdfs[t]]
        for k in range(count):
            linear, square, term = judge[first + k], judge[first + k, dimension:], judge[first + k, -1]
            for d in range(dimension):
                term += frames[t, d] * (linear[d] + frames[t, d] * square[d])
            shares[k] = term
        peak, total = shares[:count].max(), np.float32(0)
        for k in range(count):
            shares[k] = np.exp(max(shares[k] - peak, np.float32(-30)))
            total += shares[k]
        for k in range(count):
            share = shares[k] / total
            for d in range(2 * dimension):
                expected[t, d] += share * coefficients[first + k, d]
    return expected


@vectorised
def _products(frames: Array) -> Array:
    """The upper triangle of each frame's outer product."""
    size = frames.shape[1]
    products = np.empty((len(frames), size * (size + 1) // 2), np.float32)
    for t in range(len(frames)):
        at = 0
        for i in range(size):
            target, source = products[t, at:], frames[t, i:]
            for j in range(size - i):
                target[j] = frames[t, i] * source[j]
            at += size - i
    return products


@vectorised
def _update_rows(count: float, linear: Array, inverses: Array) -> Array:
    """Maximise row by row. Each row changes the matrix by rank one, so its inverse is updated, not recomputed."""
    size = len(linear)
    transform, cofactors = np.eye(size, size + 1), np.eye(size)  # the inverse, transposed
    direction, offset, change = np.empty(size + 1), np.empty(size + 1), np.empty(size)
    for _ in range(ITERATIONS):
        for row in range(size):
            cofactor, a, b = cofactors[row].copy(), 0.0, 0.0
            for i in range(size + 1):
                along, across = 0.0, inverses[row, i, size] * linear[row, size]
                for j in range(size):
                    along += inverses[row, i, j] * cofactor[j]
                    across += inverses[row, i, j] * linear[row, j]
                direction[i], offset[i] = along, across
            for j in range(size):
                a += cofactor[j] * direction[j]
                b += cofactor[j] * offset[j]
            step = (np.copysign(np.sqrt(b * b + 4 * a * count), b) - b) / (2 * a)
            for j in range(size + 1):
                if j < size:
                    change[j] = step * direction[j] + offset[j] - transform[row, j]
                transform[row, j] = step * direction[j] + offset[j]
            for i in range(size):
                moved = 0.0
                for j in range(size):
                    moved += change[j] * cofactors[i, j]
                moved /= step * a + b
                for j in range(size):
                    cofactors[i, j] -= moved * cofactor[j]
    return transform


def estimate_fmllr(model: Gmms, frames: Array, pdfs: Array, weights: Array, judge: Gmms, judged: Array) -> Array:
    """The affine transform (D, D + 1) that best fits one speaker's aligned frames to the model.

    The Gaussians' posteriors come from the model `judge`, on the same frames as it sees them.
    """
    size = frames.shape[1]
    if weights.sum() < LEAST_FRAMES:
        return np.eye(size, size + 1, dtype=np.float32)
    upper = np.triu_indices(size + 1)
    linear, triangles = np.zeros((size, size + 1)), np.zeros((size, len(upper[0])))
    for block in (slice(start, start + BLOCK) for start in range(0, len(frames), BLOCK)):
        expected = _expected_coefficients(
            model.coefficients, judge.coefficients, model.bounds, judged[block], pdfs[block]
        )
        expected *= weights[block, None]
        extended = np.column_stack([frames[block], np.ones(len(expected), np.float32)])
        linear += expected[:, :size].T @ extended
        triangles -= 2 * (expected[:, size:].T @ _products(extended))
    quadratic = np.empty((size, size + 1, size + 1))
    quadratic[:, upper[0], upper[1]] = quadratic[:, upper[1], upper[0]] = triangles
    ridge = 1e-6 * np.eye(size + 1) * weights.sum()  # digital silence has frames that are all alike
    return _update_rows(float(weights.sum()), linear, np.linalg.inv(quadratic + ridge)).astype(np.float32)
