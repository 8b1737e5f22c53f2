"""Noisy speech in log mel bands, as pairs of a speech and a noise component joined by a vector Taylor series."""

from dataclasses import dataclass

import numpy as np

from hushvote.arrays import Array
from hushvote.hmm.densities import coefficients, even_bounds, sum_components
from hushvote.hmm.inference import state_probabilities
from hushvote.hmm.model import Hmm

PHASE_VARIANCE = np.float32(0.4)  # of the cross term that adding powers leaves out


@dataclass(frozen=True)
class Pairs:
    """Arrays have the shape (noise states, speech states, noise mixtures, speech mixtures, bands)."""

    speech: Hmm
    noise: Hmm
    log_share: Array  # μx − μy: the log of the speech's share of the power
    share: Array  # J, which is also ∂μy/∂μx
    means: Array
    variances: Array
    speech_variances: Array
    noise_variances: Array

    @classmethod
    def of(cls, speech: Hmm, noise: Hmm, speech_shift: Array, noise_shift: Array) -> "Pairs":
        """The shifts are added to the two models' means."""
        clean = (speech.means + speech_shift).astype(np.float32)[None, :, None]
        added = (noise.means + noise_shift).astype(np.float32)[:, None, :, None]
        clean_variances = speech.variances.astype(np.float32)[None, :, None]
        added_variances = noise.variances.astype(np.float32)[:, None, :, None]
        share = 1 / (1 + np.exp(np.clip(added - clean, -20, 30)))
        rest, log_share = 1 - share, np.log(share)
        variances = share * (share * clean_variances + PHASE_VARIANCE * rest) + rest * rest * added_variances
        return cls(speech, noise, log_share, share, clean - log_share, variances, clean_variances, added_variances)

    def posteriors(self, expanded: Array, scale: float, *, sequential: bool) -> tuple[Array, float]:
        """Each pair's probability (pairs, T), and the frames' log likelihood if they are taken as independent.

        `scale` flattens the densities, whose bands are not as independent as diagonal covariances say.
        """
        speech, noise = self.speech, self.noise
        weights = noise.weights[:, None, :, None] * speech.weights[None, :, None, :]
        matrix = coefficients(np.ones(()), self.means, self.variances) * np.float32(scale)
        matrix[:, -1] += np.log(weights).ravel()
        terms = matrix @ expanded
        states = len(noise.start) * len(speech.start)
        log_densities, totals = sum_components(terms, even_bounds(states, len(terms) // states))

        prior = np.kron(noise.start, speech.start)
        probabilities = log_densities + np.log(prior, dtype=np.float32)[:, None]
        log_likelihoods, total = sum_components(probabilities, even_bounds(1, states))
        if sequential:
            probabilities = state_probabilities(
                log_densities, prior, noise.transitions, speech.transitions, smooth=True
            )
        else:
            probabilities /= total
        shares = terms.reshape(states, -1, terms.shape[1])
        shares *= (np.maximum(probabilities, 1e-12) / totals)[:, None]
        return terms, float(log_likelihoods.sum(dtype=np.float64))
