"""A model with fewer Gaussians, for the first passes. It is cheaper, and less thrown by noise and by a new speaker."""

from dataclasses import replace

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import vectorised
from hushvote.hmm.densities import coefficients
from hushvote.recognisers.kaldi.likelihoods import Gmms


@vectorised
def _spread(a: Array, b: Array) -> float:
    """Weight times log determinant, for the Gaussian with the sum of two rows of moments."""
    size, weight, total = len(a) // 2, a[-1] + b[-1], 0.0
    for d in range(size):
        mean = (a[d] + b[d]) / weight
        total += np.log((a[size + d] + b[size + d]) / weight - mean * mean)
    return weight * total


@vectorised
def _merge_down(moments: Array, wanted: int) -> None:
    """Merge the pair that loses the least likelihood, again and again. The first `wanted` rows are the result."""
    own = np.array([_spread(row, row) / 2 for row in moments])
    joint = np.zeros((len(moments), len(moments)))
    for i in range(len(moments)):
        for j in range(i):
            joint[i, j] = joint[j, i] = _spread(moments[i], moments[j])
    for last in range(len(moments) - 1, wanted - 1, -1):
        gone, kept = 1, 0
        for i in range(last + 1):
            for j in range(i):
                if joint[i, j] - own[i] - own[j] < joint[gone, kept] - own[gone] - own[kept]:
                    gone, kept = i, j
        own[kept] = joint[gone, kept]
        for d in range(moments.shape[1]):
            moments[kept, d] += moments[gone, d]
            moments[gone, d] = moments[last, d]
        own[gone] = own[last]
        for i in range(last):
            joint[i, gone] = joint[gone, i] = joint[last, i]
        for i in range(last):
            joint[i, kept] = joint[kept, i] = _spread(moments[i], moments[kept])


def coarsened(model: Gmms, share: float) -> Gmms:
    """Each pdf keeps about this share of its Gaussians, as under Kaldi's gmm-mixup --mix-down."""
    scaled_means, halved_precisions = np.hsplit(model.coefficients[:, :-1].astype(np.float64), 2)
    variances = -0.5 / halved_precisions
    means = scaled_means * variances
    log_weights = model.coefficients[:, -1] + (np.log(2 * np.pi * variances) + means * scaled_means).sum(axis=1) / 2
    weights = np.exp(np.maximum(log_weights, -30))[:, None]
    moments = weights * np.column_stack([means, variances + means**2, np.ones(len(means))])

    counts, kept = np.maximum(np.round(share * np.diff(model.bounds)), 1).astype(int), []
    for own, count in zip(np.split(moments, model.bounds[1:-1]), counts):
        _merge_down(own, count)
        kept.append(own[:count])
    merged = np.concatenate(kept)
    means, squares = np.hsplit(merged[:, :-1] / merged[:, -1:], 2)
    bounds = np.concatenate([[0], np.cumsum(counts)])
    return replace(model, coefficients=coefficients(merged[:, -1], means, squares - means**2), bounds=bounds)
