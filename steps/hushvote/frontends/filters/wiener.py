"""A Wiener filter with the decision-directed a-priori SNR."""

from collections.abc import Iterator, Sequence

import numpy as np

from hushvote.arrays import Array
from hushvote.audio.stft import power
from hushvote.compiled import vectorised
from hushvote.frontends.filters.tracking import STFT, track_noise
from hushvote.frontends.wf import Wiener


@vectorised
def wiener_gains(noisy: Array, noise: Array, past: float, floor: float) -> Array:
    one, keep, gains = np.float32(1), np.float32(past), np.empty_like(noisy)
    previous = np.maximum(noisy[0] / noise[0] - one, np.float32(0))
    for t in range(len(noisy)):
        for band in range(noisy.shape[1]):
            posterior = noisy[t, band] / noise[t, band]
            prior = keep * previous[band] + (one - keep) * max(posterior - one, np.float32(0))
            gains[t, band] = max(prior / (one + prior), np.float32(floor))
            previous[band] = gains[t, band] ** 2 * posterior
    return gains


def enhance(utterances: Sequence[Array], variants: Sequence[Wiener]) -> Iterator[list[Array]]:
    for samples in utterances:
        spectra = STFT.analyse(samples)
        noisy = power(spectra)
        gains = (
            wiener_gains(noisy, track_noise(noisy, each.noise_seconds), each.past, 10 ** (each.floor_db / 20))
            for each in variants
        )
        yield [STFT.synthesise(spectra * gain, len(samples)) for gain in gains]
