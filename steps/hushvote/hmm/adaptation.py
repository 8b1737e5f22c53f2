"""Fitting the speech HMM and the likeliest noise HMM to one speaker's noisy utterances, in log mel bands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hushvote.arrays import Array
from hushvote.hmm.densities import expand
from hushvote.hmm.first_guess import guess_levels, noise_from_pauses
from hushvote.hmm.model import Hmm
from hushvote.hmm.vts import Pairs

SCALE = 0.4  # on the log densities
STEPS, STRIDE = 3, 3  # EM steps, on every third frame
AUDITION_UTTERANCES, AUDITION_FRAMES = 6, 64


class Priors(NamedTuple):
    """How firmly each part of a shift is held, as a precision."""

    level: float  # of each utterance
    shape: float  # that all components share
    own: float  # of each component


FIXED = np.inf
SPEECH_PRIORS = Priors(level=30, shape=10, own=FIXED)  # speech levels keep near their mean; noise levels are free
AUDITION_PRIORS = Priors(level=0, shape=300, own=FIXED)
FIRST_PRIORS = Priors(level=0, shape=30, own=FIXED)
NOISE_PRIORS = Priors(level=0, shape=30, own=100)
VARIANCE_PRIOR, LEAST_VARIANCE = 200, 0.05  # the first in frames
LARGEST_STEP = 1.5


class Shift:
    """A shift of a model's means (states, mixtures, bands) for each utterance, as the sum of three parts."""

    def __init__(self, levels: Array, shape: tuple[int, ...]) -> None:
        self.levels = levels.reshape(-1, 1, 1, 1)
        self.shared = np.zeros((1, 1, 1, shape[-1]))
        self.own = np.zeros((1, *shape))

    def __getitem__(self, utterance: int) -> Array:
        return self.levels[utterance] + self.shared[0] + self.own[0]

    def step(self, gradient: Array, curvature: Array, priors: Priors) -> None:
        """One Gauss-Newton step on each part in turn. Shapes: (utterances, states, mixtures, bands)."""
        for part, prior in zip((self.levels, self.shared, self.own), priors):
            if prior != FIXED:
                axes = tuple(axis for axis, size in enumerate(part.shape) if size == 1)
                pull = prior * (part if part is self.own else part - part.mean())
                move = (gradient.sum(axes, keepdims=True) - pull) / (curvature.sum(axes, keepdims=True) + prior + 1)
                move = np.clip(move, -LARGEST_STEP, LARGEST_STEP)
                part += move
                gradient = gradient - curvature * move


@dataclass
class Fit:
    speech: Hmm
    noise: Hmm
    speech_shift: Shift
    noise_shift: Shift

    @classmethod
    def guessed(cls, speech: Hmm, noise: Hmm, utterances: Sequence[Array]) -> Fit:
        speech_levels, noise_levels = guess_levels(speech, noise, utterances)
        return cls(
            speech, noise, Shift(speech_levels, (1, 1, speech.means.shape[-1])), Shift(noise_levels, noise.means.shape)
        )

    def pairs(self, utterance: int) -> Pairs:
        return Pairs(self.speech, self.noise, self.speech_shift[utterance], self.noise_shift[utterance])

    def improve(self, observations: Sequence[Array], noise_priors: Priors) -> float:
        """One EM step on expanded frames. Returns their log likelihood before it."""
        total, speech_terms, noise_terms = 0.0, [], []
        for index, expanded in enumerate(observations):
            pairs = self.pairs(index)
            posteriors, log_likelihood = pairs.posteriors(expanded, SCALE, sequential=False)
            for_speech, for_noise = pairs.derivatives(posteriors @ expanded.T)
            total += log_likelihood
            speech_terms.append(for_speech[:, None, None])
            noise_terms.append(for_noise)
        speech_gradient, speech_curvature = np.stack(speech_terms, axis=1)
        noise_gradient, noise_curvature, spread, counts = np.stack(noise_terms, axis=1)
        self.speech_shift.step(speech_gradient, speech_curvature, SPEECH_PRIORS)
        self.noise_shift.step(noise_gradient, noise_curvature, noise_priors)
        if noise_priors.own != FIXED:
            change = self.noise.variances**2 * spread.sum(axis=0) / (counts.sum(axis=0) + VARIANCE_PRIOR)
            self.noise = replace(self.noise, variances=np.maximum(self.noise.variances + change, LEAST_VARIANCE))
        return total


def _one_gaussian_a_state(model: Hmm) -> Hmm:
    weights = model.weights[..., None]
    means = (weights * model.means).sum(axis=1, keepdims=True)
    variances = (weights * (model.variances + (model.means - means) ** 2)).sum(axis=1, keepdims=True)
    return replace(model, weights=np.ones((len(means), 1)), means=means, variances=variances)


def _likeliest(speech: Hmm, noises: Sequence[Hmm], utterances: Sequence[Array]) -> Hmm:
    """Each noise model is tried briefly, with a coarse speech model on a few frames."""
    coarse, sample = _one_gaussian_a_state(speech), sorted(utterances, key=len)[-AUDITION_UTTERANCES:]
    observations = [expand(frames[:: len(frames) // AUDITION_FRAMES + 1]) for frames in sample]

    def audition(noise: Hmm) -> float:
        fit = Fit.guessed(coarse, noise, sample)
        for _ in range(STEPS):
            log_likelihood = fit.improve(observations, AUDITION_PRIORS)
        return log_likelihood

    return max(noises, key=audition)


def adapt(speech: Hmm, noises: Sequence[Hmm], utterances: Sequence[Array]) -> Fit:
    """A model made from the utterances' own pauses competes with `noises`, which may be none."""
    noise = _likeliest(speech, [*noises, noise_from_pauses(utterances, speech.features)], utterances)
    fit, observations = Fit.guessed(speech, noise, utterances), [expand(frames[::STRIDE]) for frames in utterances]
    for step in range(STEPS):
        fit.improve(observations, NOISE_PRIORS if step else FIRST_PRIORS)
    return fit
