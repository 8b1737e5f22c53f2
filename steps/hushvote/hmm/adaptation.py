"""Fitting a speech HMM and the likeliest noise HMM to one speaker's noisy utterances."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hushvote.arrays import Array
from hushvote.hmm.densities import expand
from hushvote.hmm.model import Hmm
from hushvote.hmm.vts import Pairs

import os, json

X = dict(
    quiet=0.2,
    audition_utts=6,
    audition_frames=64,
    audition_steps=2,
    steps=3,
    stride=3,
    scale=0.4,
    seq=False,
    p_level=30.0,
    p_channel=10.0,
    p_offset=30.0,
    p_comp=10.0,
    p_var=50.0,
    var=True,
    own=True,
    own_bias=0.0,
    small=False,
    aud_offset=300.0,
    verbose=False,
    own_spread=0.5,
    weights=0,
)


class Shift:
    """A shift of log means: a level for each utterance, plus a vector for all, plus one for each component."""

    def __init__(self, levels: Array, shape: tuple[int, ...]) -> None:
        self.parts = [np.reshape(levels, (-1, 1, 1, 1)), np.zeros((1, 1, 1, shape[-1])), np.zeros((1, *shape))]

    def __getitem__(self, utterance: int) -> Array:
        return self.parts[0][utterance] + self.parts[1][0] + self.parts[2][0]

    def step(self, gradient: Array, curvature: Array, priors: Sequence[float]) -> None:
        """One Gauss-Newton step. Each part has a prior, in precision, that draws it towards its own mean."""
        for part, prior in zip(self.parts, priors):
            if prior == np.inf:
                continue
            axes = tuple(axis for axis, size in enumerate(part.shape) if size == 1)
            pull = prior * (part - (0 if part is self.parts[2] else part.mean()))
            move = (gradient.sum(axes, keepdims=True) - pull) / (curvature.sum(axes, keepdims=True) + prior + 1)
            move = np.clip(move, -1.5, 1.5)
            part += move
            gradient = gradient - curvature * move


@dataclass
class Fit:
    speech: Hmm
    noise: Hmm
    speech_shift: Shift
    noise_shift: Shift

    def pairs(self, utterance: int) -> Pairs:
        return Pairs.of(self.speech, self.noise, self.speech_shift[utterance], self.noise_shift[utterance])

    def improve(
        self, observations: Sequence[Array], noise_priors: Sequence[float], variances: bool = False, seq=False
    ) -> float:
        """One step on all shifts. Returns the log likelihood before it."""
        total, speech_terms, noise_terms, spread, counts = 0.0, [], [], 0, 0
        for index, expanded in enumerate(observations):
            pairs = self.pairs(index)
            posteriors, log_likelihood = pairs.posteriors(expanded, X["scale"], sequential=seq)
            total += log_likelihood
            moments = (posteriors @ expanded.T).reshape(*pairs.means.shape[:-1], -1)
            bands = pairs.means.shape[-1]
            count, first, second = moments[..., -1:], moments[..., :bands], moments[..., bands:-1]
            residual, weight = (first - count * pairs.means) / pairs.variances, count / pairs.variances
            rest = 1 - pairs.share
            speech_terms.append(
                [
                    (pairs.share * each).reshape(-1, bands).sum(0)[None, None]
                    for each in (residual, pairs.share * weight)
                ]
            )
            noise_terms.append([(rest * each).sum(1).sum(2) for each in (residual, rest * weight)])
            if variances:
                squares = (second - pairs.means * (2 * first - count * pairs.means)) / pairs.variances**2
                spread += (rest**2 * (squares - weight)).sum(1).sum(2)
                counts += count.sum(1).sum(2)
        self.speech_shift.step(*np.swapaxes(speech_terms, 0, 1), (X["p_level"], X["p_channel"], np.inf))
        self.noise_shift.step(*np.swapaxes(noise_terms, 0, 1), noise_priors)
        if variances:
            old = self.noise.variances
            self.noise = replace(self.noise, variances=np.maximum(old + old**2 * spread / (counts + X["p_var"]), 0.05))
            if X["weights"]:
                c = counts[..., 0] + X["weights"] * self.noise.start[:, None] * self.noise.weights
                self.noise = replace(self.noise, weights=c / c.sum(1, keepdims=True), start=c.sum(1) / c.sum())
        return total


def _mean_log_power(model: Hmm) -> float:
    powers = np.exp(model.means + model.variances / 2).mean(axis=-1)
    return float(np.log((model.start[:, None] * model.weights * powers).sum()))


def _quiet(frames: Array) -> Array:
    return frames[np.argsort(frames.mean(axis=1), kind="stable")[: max(1, int(X["quiet"] * len(frames)))]]


def _quiet_mean(model: Hmm) -> Array:
    means, shares = model.means.reshape(-1, model.means.shape[-1]), (model.start[:, None] * model.weights).ravel()
    order = np.argsort(means.mean(axis=1))
    taken = np.diff(np.minimum(np.cumsum(shares[order]), 2 * X["quiet"]), prepend=0)
    return taken @ means[order] / taken.sum()


def _first_guess(speech: Hmm, noise: Hmm, utterances: Sequence[Array]) -> Fit:
    totals = np.array([np.log(np.exp(frames).mean()) for frames in utterances])
    floors = np.array([np.median(_quiet(frames).mean(axis=0) - _quiet_mean(noise)) for frames in utterances])
    noise_levels = np.minimum(floors, totals - _mean_log_power(noise))
    speech_share = np.maximum(-np.expm1(noise_levels + _mean_log_power(noise) - totals), 0.3)
    speech_levels = totals + np.log(speech_share) - _mean_log_power(speech)
    return Fit(
        speech, noise, Shift(speech_levels, (1, 1, speech.means.shape[-1])), Shift(noise_levels, noise.means.shape)
    )


def _own_noise(utterances: Sequence[Array], like: Hmm) -> Hmm:
    quiet = np.concatenate([each - each.mean() for each in map(_quiet, utterances)])
    bands = quiet.shape[1]
    levels = X["own_spread"] * np.array([-0.3, 0.5, 1.3, 2.5])[:, None, None]
    tilts = X["own_spread"] * np.cos(np.pi * np.outer([1, 2], np.linspace(0, 1, bands)))
    means = quiet.mean(axis=0) + levels + 0.6 * np.concatenate([tilts, -tilts])
    start = np.array([0.4, 0.35, 0.2, 0.05])
    transitions = 0.9 * np.eye(4) + 0.1 * start
    return Hmm(
        start,
        transitions,
        np.full((4, 4), 0.25),
        means,
        np.broadcast_to(quiet.var(axis=0) + 0.05, means.shape),
        like.features,
    )


def _one_gaussian_a_state(model: Hmm) -> Hmm:
    weights = model.weights[..., None]
    means = (weights * model.means).sum(axis=1, keepdims=True)
    variances = (weights * (model.variances + (model.means - means) ** 2)).sum(axis=1, keepdims=True)
    return replace(model, weights=np.ones((len(means), 1)), means=means, variances=variances)


def adapt(speech: Hmm, noises: Sequence[Hmm], utterances: Sequence[Array]) -> Fit:
    coarse = _one_gaussian_a_state(speech)
    candidates = [*noises, _own_noise(utterances, speech)] if X["own"] else list(noises)
    sample = sorted(utterances, key=len)[-X["audition_utts"] :]
    observations = [expand(frames[:: len(frames) // X["audition_frames"] + 1]) for frames in sample]
    scores = []
    for noise in candidates:
        fit = _first_guess(coarse, noise, sample)
        scores.append(
            [fit.improve(observations, (0, X["aud_offset"], np.inf)) for _ in range(X["audition_steps"] + 1)][-1]
        )
    scores = np.array(scores) / sum(o.shape[1] for o in observations)
    if X["own"]:
        scores[-1] += X["own_bias"]
    if X["verbose"]:
        print(np.argmax(scores), np.round(scores - scores.max(), 2))
    fit = _first_guess(coarse if X["small"] else speech, candidates[int(np.argmax(scores))], utterances)
    observations = [expand(frames[:: X["stride"]]) for frames in utterances]
    for i in range(X["steps"]):
        fit.improve(observations, (0, X["p_offset"], X["p_comp"] if i else np.inf), X["var"] and i > 0, X["seq"])
    return replace(fit, speech=speech)
