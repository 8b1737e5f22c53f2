"""Where adaptation starts: levels and a noise model, guessed from the quietest frames."""

from collections.abc import Sequence

import numpy as np

from hushvote.arrays import Array
from hushvote.hmm.features import Features
from hushvote.hmm.model import Hmm

QUIET = 0.2  # the share of an utterance that is taken to be without speech
LEAST_SPEECH = 0.3  # of the power
# The guessed noise model: states at these log levels above the quiet frames, each with mixtures of different tilts.
LEVELS, SHARES, STAY = np.array([-0.1, 0.45, 1.1]), np.array([0.55, 0.35, 0.1]), 0.9
TILTS = np.array([-0.3, 0, 0.3])


def _quiet_frames(frames: Array) -> Array:
    return frames[np.argsort(frames.mean(axis=1), kind="stable")[: max(1, int(QUIET * len(frames)))]]


def _components(model: Hmm) -> tuple[Array, Array, Array]:
    shares = (model.start[:, None] * model.weights).ravel()
    return shares, model.means.reshape(len(shares), -1), model.variances.reshape(len(shares), -1)


def _log_power(model: Hmm) -> float:
    shares, means, variances = _components(model)
    return float(np.log(shares @ np.exp(means + variances / 2).mean(axis=1)))


def _quiet_mean(noise: Hmm) -> Array:
    """Pauses are about half of an utterance, so its quiet frames come from twice that share of the noise."""
    shares, means, _ = _components(noise)
    order = np.argsort(means.mean(axis=1))
    taken = np.diff(np.minimum(np.cumsum(shares[order]), 2 * QUIET), prepend=0)
    return taken @ means[order] / taken.sum()


def guess_levels(speech: Hmm, noise: Hmm, utterances: Sequence[Array]) -> tuple[Array, Array]:
    """The log gain of each model in each utterance."""
    totals = np.array([np.log(np.exp(frames).mean(dtype=np.float64)) for frames in utterances])
    quiet_mean, noise_power = _quiet_mean(noise), _log_power(noise)
    floors = np.array([np.median(_quiet_frames(frames).mean(axis=0) - quiet_mean) for frames in utterances])
    # Between bursts a noise may be below the recording's own floor, but it cannot exceed the total.
    noise_levels = np.minimum(floors, totals - noise_power)
    speech_share = np.maximum(-np.expm1(noise_levels + noise_power - totals), LEAST_SPEECH)
    return totals + np.log(speech_share) - _log_power(speech), noise_levels


def noise_from_pauses(utterances: Sequence[Array], features: Features) -> Hmm:
    quiet = np.concatenate([frames - frames.mean() for frames in map(_quiet_frames, utterances)])
    means = quiet.mean(axis=0) + LEVELS[:, None, None] + np.outer(TILTS, np.cos(np.linspace(0, np.pi, quiet.shape[1])))
    variances = np.broadcast_to(quiet.var(axis=0) + 0.05, means.shape)
    transitions = STAY * np.eye(len(SHARES)) + (1 - STAY) * SHARES
    return Hmm(SHARES, transitions, np.full(means.shape[:2], 1 / len(TILTS)), means, variances, features)
