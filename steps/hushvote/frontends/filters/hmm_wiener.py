"""The HMM paper's enhancer (Nilsson et al., section 5)."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hushvote.arrays import Array
from hushvote.frontends.hmm import HmmFilter
from hushvote.frontends.models import Models
from hushvote.hmm.densities import even_bounds, expand, sum_components
from hushvote.hmm.features import KINDS, unit_power_gain
from hushvote.hmm.inference import state_probabilities
from hushvote.hmm.model import Hmm
from hushvote.hmm.pmc import combine, linear_moments, noise_gain

AUDITION_FRAMES = 96  # of each utterance, to choose the noise model and g


def wiener_filter(speech: Array, noise: Array, settings: HmmFilter) -> Array:
    """Eq. 25 and 26, from magnitudes to the power a. The noise's includes g."""
    return np.maximum((speech / (speech + noise)) ** (1 / settings.a), 10 ** (settings.floor_db / 20))


def from_true_spectra(clean: Array, noisy: Array, settings: HmmFilter) -> Array:
    """An oracle: the same filter, without the models' errors."""
    stft = KINDS[settings.features].stft
    voice, rest = (abs(stft.analyse(each)) ** settings.a + 1e-20 for each in (clean, noisy - clean))
    return stft.synthesise(stft.analyse(noisy) * wiener_filter(voice, rest, settings), len(noisy))


@dataclass(frozen=True, eq=False)
class Compensated:
    """A model of noisy speech, with what eq. 22-25 need from its two parents."""

    model: Hmm
    gain: float
    speech_spectra: Array  # (N, M, D), the stored linear means
    noise_spectra: Array

    def at_level(self, expanded: Array) -> Array:
        """The expanded cepstra of a signal of unit power, raised to the model's power of 1 + g."""
        dimension = self.model.means.shape[-1]
        raised = expanded.copy()
        raised[0] += np.log1p(self.gain) * np.sqrt(dimension)
        raised[dimension] = raised[0] ** 2
        return raised

    def score(self, expanded: Array) -> float:
        """The log likelihood of frames that are taken as independent."""
        terms = self.model.coefficients @ self.at_level(expanded)
        terms += np.log(self.model.start, dtype=np.float32).repeat(self.model.weights.shape[1])[:, None]
        return float(sum_components(terms, even_bounds(1, len(terms)))[0].sum())

    def filters(self, expanded: Array, settings: HmmFilter) -> Array:
        """H for each block (eq. 23-26), shape (T, D). The real FFT does eq. 22's unfolding."""
        model = self.model
        terms = model.coefficients @ self.at_level(expanded)
        log_densities, totals = sum_components(terms, even_bounds(*model.weights.shape))
        forward = state_probabilities(log_densities, model.start, np.ones((1, 1)), model.transitions, smooth=False)

        speech, noise = self.speech_spectra[:, None, :, None], self.gain * self.noise_spectra[None, :, None, :]
        prototypes = np.concatenate(np.broadcast_arrays(speech, noise), axis=-1) ** (settings.a / 2)
        prototypes = prototypes.reshape(*model.weights.shape, -1)
        if settings.posterior_weights:
            shares = terms * (forward / totals).repeat(model.weights.shape[1], axis=0)
            spectra = shares.T @ prototypes.reshape(len(terms), -1).astype(np.float32)
        else:
            spectra = forward.T @ np.einsum("jk,jkm->jm", model.weights, prototypes).astype(np.float32)
        return wiener_filter(spectra[:, : model.means.shape[-1]], spectra[:, model.means.shape[-1] :], settings)


@functools.lru_cache(maxsize=1)
def _candidates(models: Models, snrs: tuple[float, ...]) -> list[list[Compensated]]:
    speech_spectra, candidates = linear_moments(models.speech)[0], []
    for index, noise in enumerate(models.noises):
        made = models.combined[index] if models.combined else {}
        combined = {snr: made.get(snr) or combine(models.speech, noise, noise_gain(snr)) for snr in snrs}
        noise_spectra = linear_moments(noise)[0]
        candidates.append([Compensated(combined[snr], noise_gain(snr), speech_spectra, noise_spectra) for snr in snrs])
    return candidates


def _likeliest(candidates: list[list[Compensated]], utterances: list[Array]) -> list[Compensated]:
    """One noise model for the speaker, from every second g, and then a g for each utterance."""
    samples = [expanded[:, :: expanded.shape[1] // AUDITION_FRAMES + 1] for expanded in utterances]
    longest = sorted(samples, key=lambda sample: sample.shape[1])[-4:]
    by_gain = max(candidates, key=lambda row: sum(max(each.score(sample) for each in row[::2]) for sample in longest))
    return [max(by_gain, key=lambda each: each.score(sample)) for sample in samples]


def enhance(utterances: Sequence[Array], variants: Sequence[HmmFilter], models: Models) -> Iterator[list[Array]]:
    features = models.speech.features
    spectra = [features.stft.analyse(samples) for samples in utterances]
    cepstra = [expand(features.of(each * unit_power_gain(samples))) for each, samples in zip(spectra, utterances)]
    chosen = [_likeliest(_candidates(models, tuple(settings.snrs)), cepstra) for settings in variants]
    for index, samples in enumerate(utterances):
        filters = (choice[index].filters(cepstra[index], settings) for choice, settings in zip(chosen, variants))
        yield [features.stft.synthesise(spectra[index] * each, len(samples)) for each in filters]
