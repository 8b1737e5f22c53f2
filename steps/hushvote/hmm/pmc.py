"""Parallel model combination with the log-normal approximation (Nilsson et al., section 4)."""

import numpy as np

from hushvote.arrays import Array
from hushvote.hmm.model import Hmm


def to_log_spectral(mean: Array, variances: Array, dct: Array) -> tuple[Array, Array]:
    """Eq. 17. Shapes: mean and variances (..., D); the covariance is (..., D, D)."""
    return mean @ dct, (dct.T * variances[..., None, :]) @ dct


def to_linear(mean: Array, covariance: Array) -> tuple[Array, Array]:
    """Moments of exp(x) for Gaussian x (eq. 18)."""
    linear = np.exp(mean + np.einsum("...mm->...m", covariance) / 2)
    return linear, _outer(linear) * np.expm1(covariance)


def to_log(mean: Array, covariance: Array) -> tuple[Array, Array]:
    """The inverse of `to_linear` (eq. 20)."""
    log_covariance = np.log1p(covariance / _outer(mean))
    return np.log(mean) - np.einsum("...mm->...m", log_covariance) / 2, log_covariance


def to_cepstral(mean: Array, covariance: Array, dct: Array) -> tuple[Array, Array]:
    """Eq. 21, keeping only the diagonal."""
    return mean @ dct.T, ((dct @ covariance) * dct).sum(axis=-1)


def _outer(vector: Array) -> Array:
    return vector[..., :, None] * vector[..., None, :]


def linear_moments(model: Hmm) -> tuple[Array, Array]:
    return to_linear(*to_log_spectral(model.means, model.variances, model.features.dct))


def noise_gain(snr: float) -> float:
    """g for an SNR in dB, as both models know signals of unit power."""
    return 10 ** (-snr / 10)


def combine(speech: Hmm, noise: Hmm, gain: float) -> Hmm:
    """The model of noisy speech (eq. 13-21); `gain` scales the noise's power.

    State [iu] is number i·U + u, and mixture [kl] is k·L + l, for a noise model of U states and L mixtures.
    """
    weights = np.kron(speech.weights, noise.weights)
    mean, covariance = (
        (clean[:, None, :, None] + scale * added[None, :, None, :]).reshape(*weights.shape, *clean.shape[2:])
        for clean, added, scale in zip(linear_moments(speech), linear_moments(noise), (gain, gain**2))
    )
    means, variances = to_cepstral(*to_log(mean, covariance), speech.features.dct)
    start, transitions = np.kron(speech.start, noise.start), np.kron(speech.transitions, noise.transitions)
    return Hmm(start, transitions, weights, means, np.maximum(variances, 1e-3), speech.features)
