"""The HMM front-end taken further: adapted models, smoothed posteriors, and each pair's own gain."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hushvote.arrays import Array
from hushvote.audio.bandwidth import occupied_bandwidth
from hushvote.frontends.hmm_mmse import HmmMmse
from hushvote.frontends.models import Models
from hushvote.hmm.adaptation import adapt
from hushvote.hmm.densities import expand
from hushvote.hmm.features import Features, unit_power_gain
from hushvote.hmm.model import Hmm
from hushvote.hmm.vts import Pairs


def _log_gains(pairs: Pairs, posteriors: Array, frames: Array, settings: HmmMmse) -> Array:
    """On amplitude, shape (T, bands)."""
    if settings.wiener_power:
        return np.log(posteriors.T @ np.exp(settings.wiener_power * pairs.log_share) + 1e-10)
    slope = settings.detail * (pairs.slopes() - 1)
    offsets, slopes = np.hsplit(posteriors.T @ np.hstack([pairs.log_share - slope * pairs.means, slope]), 2)
    return (offsets + slopes * frames) / 2


def _smoothed_and_floored(log_gains: Array, settings: HmmMmse) -> Array:
    padded = np.concatenate([log_gains[:1], log_gains, log_gains[-1:]])
    smoothed = log_gains + settings.smoothing * (padded[2:] + padded[:-2] - 2 * log_gains)
    return np.clip(smoothed, np.float32(settings.floor_db * np.log(10) / 20), 0)


def _lowest(model: Hmm, bands: int) -> Hmm:
    return replace(model, means=model.means[..., :bands], variances=model.variances[..., :bands])


def _filled_bands(features: Features, bandwidth: float) -> int:
    """How many bands lie wholly below this frequency. The empty ones above it would mislead the models."""
    above = features.stft.frequencies.round() > bandwidth
    return max(2, int((~features.spreading[:, above].any(axis=1)).sum()))


def _enhance_below(
    bandwidth: float, utterances: Sequence[Array], variants: Sequence[HmmMmse], models: Models
) -> Iterator[list[Array]]:
    features, gain = models.speech.features, np.median([unit_power_gain(samples) for samples in utterances])
    spectra = [features.stft.analyse(samples) for samples in utterances]
    bands = _filled_bands(features, bandwidth)
    spreading = np.vstack([features.spreading[: bands - 1], features.spreading[bands - 1 :].sum(axis=0)])
    observations = [features.of(each * gain)[:, :bands] for each in spectra]
    fit = adapt(_lowest(models.speech, bands), [_lowest(noise, bands) for noise in models.noises], observations)
    for index, frames in enumerate(observations):
        pairs, expanded = fit.pairs(index), expand(frames)
        posteriors = {
            scale: pairs.posteriors(expanded, scale, sequential=True)[0] for scale in {each.scale for each in variants}
        }
        log_gains = (
            _smoothed_and_floored(_log_gains(pairs, posteriors[each.scale], frames, each), each) for each in variants
        )
        filtered = (spectra[index] * np.exp(each @ spreading) for each in log_gains)
        yield [features.stft.synthesise(each, len(utterances[index])) for each in filtered]


def enhance(utterances: Sequence[Array], variants: Sequence[HmmMmse], models: Models) -> Iterator[list[Array]]:
    """Neighbouring variants that look at the same bands share their adaptation."""
    groups = [
        _enhance_below(bandwidth or occupied_bandwidth(utterances), utterances, list(group), models)
        for bandwidth, group in itertools.groupby(variants, lambda each: each.bandwidth)
    ]
    return (list(itertools.chain(*versions)) for versions in zip(*groups))
