"""Noisy speech in log mel bands, as pairs of a speech and a noise component joined by a vector Taylor series."""

import functools

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import vectorised
from hushvote.hmm.densities import coefficients, even_bounds, sum_components
from hushvote.hmm.inference import state_probabilities
from hushvote.hmm.model import Hmm

PHASE_VARIANCE = np.float32(0.4)  # of the cross term that adding powers leaves out


@functools.cache
def _members(speech_states: int, speech_mixtures: int, noise_states: int, noise_mixtures: int) -> tuple[Array, Array]:
    """The number of each pair's speech component, and of its noise component."""
    u, i, m, k = np.indices((noise_states, speech_states, noise_mixtures, speech_mixtures)).reshape(4, -1)
    return i * speech_mixtures + k, u * noise_mixtures + m


@vectorised
def _join(
    clean: Array, added: Array, clean_variances: Array, added_variances: Array, speech_of: Array, noise_of: Array
) -> tuple[Array, Array]:
    shape = len(speech_of), clean.shape[1]
    shares, variances = np.empty(shape, np.float32), np.empty(shape, np.float32)
    for pair in range(shape[0]):
        x, n = speech_of[pair], noise_of[pair]
        for band in range(shape[1]):
            share = max(clean[x, band] / (clean[x, band] + added[n, band]), np.float32(1e-13))
            rest = np.float32(1) - share
            shares[pair, band] = share
            variances[pair, band] = (
                share * (share * clean_variances[x, band] + PHASE_VARIANCE * rest)
                + rest * rest * added_variances[n, band]
            )
    return shares, variances


@vectorised
def _derivatives(
    moments: Array, share: Array, means: Array, variances: Array, noise_of: Array, noises: int
) -> tuple[Array, Array]:
    bands = means.shape[1]
    speech, noise = np.zeros((2, bands), np.float32), np.zeros((noises, 4, bands), np.float32)
    for pair in range(len(means)):
        count, first, second, own = moments[pair, -1], moments[pair], moments[pair, bands:], noise[noise_of[pair]]
        if count < 1e-4:
            continue
        for band in range(bands):
            mean, precision, slope = means[pair, band], np.float32(1) / variances[pair, band], share[pair, band]
            rest, residual = np.float32(1) - slope, first[band] - count * mean
            squares = second[band] - mean * (first[band] + residual)
            speech[0, band] += slope * precision * residual
            speech[1, band] += slope * slope * precision * count
            own[0, band] += rest * precision * residual
            own[1, band] += rest * rest * precision * count
            own[2, band] += rest * rest * precision * (squares * precision - count)
            own[3, band] += count
    return speech, noise


class Pairs:
    """Every pair, with the shifts added to the two models' means.

    Arrays have the shape (pairs, bands), ordered by noise state, speech state, noise mixture and speech mixture.
    """

    def __init__(self, speech: Hmm, noise: Hmm, speech_shift: Array, noise_shift: Array) -> None:
        self.speech, self.noise = speech, noise
        self._speech_of, self._noise_of = _members(*speech.weights.shape, *noise.weights.shape)
        clean, clean_variances, added, added_variances = (
            each.reshape(-1, each.shape[-1]).astype(np.float32)
            for each in (speech.means + speech_shift, speech.variances, noise.means + noise_shift, noise.variances)
        )
        powers = np.exp(clean.clip(-40, 40)), np.exp(added.clip(-40, 40))
        # The speech's share of the power is J, which is also ∂μy/∂μx.
        self.share, self.variances = _join(*powers, clean_variances, added_variances, self._speech_of, self._noise_of)
        self.log_share = np.log(self.share)
        self.means = clean.take(self._speech_of, axis=0) - self.log_share
        self._clean_variances = clean_variances

    def slopes(self) -> Array:
        """How far the expected clean frame follows the noisy one as that leaves the pair's mean."""
        return self.share * self._clean_variances.take(self._speech_of, axis=0) / self.variances

    def posteriors(self, expanded: Array, scale: float, *, sequential: bool) -> tuple[Array, float]:
        """Each pair's probability (pairs, T), and the frames' log likelihood if they are taken as independent.

        `scale` flattens the densities, whose bands are not as independent as diagonal covariances say.
        """
        speech, noise = self.speech, self.noise
        weights = speech.weights.ravel()[self._speech_of] * noise.weights.ravel()[self._noise_of]
        matrix = coefficients(weights, self.means, self.variances, scale)
        terms, prior = matrix @ expanded, np.outer(noise.start, speech.start).ravel()
        log_densities, totals = sum_components(terms, even_bounds(len(prior), len(terms) // len(prior)))

        probabilities = log_densities + np.log(prior, dtype=np.float32)[:, None]
        log_likelihoods, total = sum_components(probabilities, even_bounds(1, len(prior)))
        if sequential:
            probabilities = state_probabilities(
                log_densities, prior, noise.transitions, speech.transitions, smooth=True
            )
        else:
            probabilities /= total
        shares = terms.reshape(len(prior), -1, terms.shape[1])
        shares *= (np.maximum(probabilities, 1e-12) / totals)[:, None]
        return terms, float(log_likelihoods.sum(dtype=np.float64))

    def derivatives(self, moments: Array) -> tuple[Array, Array]:
        """From each pair's sums of expanded frames, the terms of an EM step.

        For speech (2, bands): the gradient and curvature by a shift of all means. For noise (4, states, mixtures,
        bands): the same for each component, then twice the gradient by its variance, and its count of frames.
        """
        terms = self.share, self.means, self.variances, self._noise_of
        speech, noise = _derivatives(moments, *terms, self.noise.weights.size)
        return speech, noise.swapaxes(0, 1).reshape(4, *self.noise.means.shape)
