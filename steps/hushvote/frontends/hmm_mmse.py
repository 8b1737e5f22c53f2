"""The HMM front-end taken further: adapted models, smoothed posteriors, and each pair's own gain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hushvote.arrays import Array
from hushvote.frontends.models import Models
from hushvote.hmm.adaptation import adapt
from hushvote.hmm.densities import expand
from hushvote.hmm.features import unit_power_gain
from hushvote.hmm.vts import Pairs


@dataclass(frozen=True)
class Settings:
    scale: float  # on the log densities
    floor_db: float
    detail: float = 0
    linear: bool = False
    power: float = 1
    smooth: float = 0


def _log_gains(pairs: Pairs, posteriors: Array, frames: Array, settings: Settings) -> Array:
    def mean(values: Array) -> Array:
        return posteriors.T @ values.reshape(len(posteriors), -1)

    if settings.linear:
        return 2 * np.log(mean(pairs.share**settings.power) + 1e-10)
    if not settings.detail:
        return settings.power * mean(pairs.log_share)
    slope = settings.detail * (pairs.share * pairs.speech_variances / pairs.variances - 1)
    return settings.power * (mean(pairs.log_share - slope * pairs.means) + mean(slope) * frames)


def enhance(utterances: Sequence[Array], variants: Sequence[Settings], models: Models) -> Iterator[list[Array]]:
    features = models.speech.features
    gain = np.median([unit_power_gain(samples) for samples in utterances])
    spectra = [features.stft.analyse(samples) for samples in utterances]
    observations = [features.of(each * gain) for each in spectra]
    fit = adapt(models.speech, models.noises, observations)
    for index, frames in enumerate(observations):
        pairs, expanded = fit.pairs(index), expand(frames)
        scales = {settings.scale for settings in variants}
        posteriors = {scale: pairs.posteriors(expanded, scale, sequential=True)[0] for scale in scales}
        versions = []
        for settings in variants:
            log_gains = _log_gains(pairs, posteriors[settings.scale], frames, settings) / 2
            if settings.smooth:
                p = np.pad(log_gains, ((1, 1), (0, 0)), mode="edge")
                log_gains = (1 - 2 * settings.smooth) * log_gains + settings.smooth * (p[2:] + p[:-2])
            log_gains = np.clip(log_gains, np.float32(settings.floor_db * np.log(10) / 20), 0)
            filtered = spectra[index] * np.exp(log_gains @ features.spreading)
            versions.append(features.stft.synthesise(filtered, len(utterances[index])))
        yield versions
