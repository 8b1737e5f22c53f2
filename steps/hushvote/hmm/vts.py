"""Noisy speech in log mel bands, as pairs of a speech and a noise component joined by a vector Taylor series."""

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import vectorised
from hushvote.hmm.densities import coefficients, even_bounds, sum_components
from hushvote.hmm.inference import state_probabilities
from hushvote.hmm.model import Hmm

PHASE_VARIANCE = np.float32(0.4)  # of the cross term that adding powers leaves out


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
        self._shape = (len(noise.start), len(speech.start), noise.weights.shape[1], speech.weights.shape[1])
        clean, self.speech_variances = map(self._by_speech, (speech.means + speech_shift, speech.variances))
        added, noise_variances = map(self._by_noise, (noise.means + noise_shift, noise.variances))
        self.share = 1 / (1 + np.exp(np.clip(added - clean, -20, 30)))  # J: of the power, and also ∂μy/∂μx
        self.log_share, rest = np.log(self.share), 1 - self.share
        self.means = clean - self.log_share
        self.variances = (
            self.share * (self.share * self.speech_variances + PHASE_VARIANCE * rest) + rest * rest * noise_variances
        )

    def _by_speech(self, values: Array) -> Array:
        return self._flat(values[None, :, None])

    def _by_noise(self, values: Array) -> Array:
        return self._flat(values[:, None, :, None])

    def _flat(self, values: Array) -> Array:
        return np.broadcast_to(values.astype(np.float32), (*self._shape, values.shape[-1])).reshape(
            -1, values.shape[-1]
        )

    def posteriors(self, expanded: Array, scale: float, *, sequential: bool) -> tuple[Array, float]:
        """Each pair's probability (pairs, T), and the frames' log likelihood if they are taken as independent.

        `scale` flattens the densities, whose bands are not as independent as diagonal covariances say.
        """
        speech, noise = self.speech, self.noise
        matrix = coefficients(np.ones(()), self.means, self.variances) * np.float32(scale)
        matrix[:, -1] += (np.log(noise.weights)[:, None, :, None] + np.log(speech.weights)[None, :, None, :]).ravel()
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
        components = self.noise.weights.size
        noise_of = self._by_noise(np.arange(components).reshape(*self.noise.weights.shape, 1)).ravel().astype(np.int64)
        speech, noise = _derivatives(moments, self.share, self.means, self.variances, noise_of, components)
        return speech, noise.swapaxes(0, 1).reshape(4, *self.noise.means.shape)
