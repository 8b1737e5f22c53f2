"""Power spectral subtraction with Berouti's over-subtraction and spectral floor."""

from collections.abc import Iterator, Sequence

import numpy as np

from hushvote.arrays import Array
from hushvote.audio.stft import power
from hushvote.frontends.filters.tracking import STFT, TINY, track_noise
from hushvote.frontends.ss import Subtraction


def subtraction_gains(noisy: Array, settings: Subtraction) -> Array:
    noise = track_noise(noisy, settings.noise_seconds)
    frame_snr = 10 * np.log10((noisy.sum(axis=1) + TINY) / noise.sum(axis=1))
    factor = 1 + (settings.over_subtraction - 1) * (1 - np.clip(frame_snr, -5, 20) / 20)
    ratio = noise / (noisy + TINY)
    return np.sqrt(np.clip(1 - factor[:, None] * ratio, 10 ** (settings.floor_db / 10) * ratio, 1))


def enhance(utterances: Sequence[Array], variants: Sequence[Subtraction]) -> Iterator[list[Array]]:
    for samples in utterances:
        spectra = STFT.analyse(samples)
        yield [STFT.synthesise(spectra * subtraction_gains(power(spectra), each), len(samples)) for each in variants]
