"""How near a signal is to the clean one: SI-SDR, ESTOI (Jensen and Taal, 2016) and PESQ."""

import functools
import math

import numpy as np
import scipy.fft
import soxr
lazy import pesq as itu

from hushvote.arrays import Array
from hushvote.audio.level import mean_power, without_offset
from hushvote.audio.source import RATE
from hushvote.audio.stft import power

HIGHEST_SDR = 100  # dB, for a signal that is the clean one
ESTOI_RATE, FRAME, HOP, FFT_SIZE = 10_000, 256, 128, 512
BANDS, LOWEST_CENTRE = 15, 150  # third octaves; Hz
SEGMENT, DYNAMIC_RANGE = 30, 40  # frames; dB
WINDOW = np.hanning(FRAME + 2)[1:-1].astype(np.float32)


def si_sdr(clean: Array, degraded: Array) -> float:
    """The SNR in dB once the clean signal is scaled to fit."""
    clean, degraded = without_offset(clean), without_offset(degraded)
    target = clean * np.float32(clean.astype(np.float64) @ degraded / (len(clean) * mean_power(clean)))
    ratio = (mean_power(target) + 1e-30) / (mean_power(degraded - target) + 1e-30)
    return float(np.clip(10 * np.log10(ratio), -HIGHEST_SDR, HIGHEST_SDR))


@functools.cache
def _third_octaves() -> Array:
    edges = np.rint(LOWEST_CENTRE * 2 ** ((2 * np.arange(BANDS + 1) - 1) / 6) * FFT_SIZE / ESTOI_RATE)
    bins = np.arange(FFT_SIZE // 2 + 1)[:, None]
    return ((edges[:-1] <= bins) & (bins < edges[1:])).astype(np.float32)


def _frames(samples: Array) -> Array:
    padded = np.pad(samples, (0, max(FRAME + 1 - len(samples), 0)))
    return np.lib.stride_tricks.sliding_window_view(padded[:-1], FRAME)[::HOP] * WINDOW


def _standardised(values: Array, axis: int) -> Array:
    centred = values - values.mean(axis=axis, keepdims=True)
    return centred / (np.sqrt(np.square(centred).sum(axis=axis, keepdims=True)) + np.float32(1e-20))


class Meter:
    """Measures many versions of one clean utterance, which is analysed once. pystoi takes several times as long."""

    def __init__(self, clean: Array) -> None:
        self.clean = clean
        frames = _frames(soxr.resample(clean, RATE, ESTOI_RATE))
        energies = np.square(frames).sum(axis=1)
        self.is_speech = energies > energies.max() * 10 ** (-DYNAMIC_RANGE / 10)
        self.segments = self._segments(frames) if self.is_speech.sum() > SEGMENT else None

    def _segments(self, frames: Array) -> Array:
        """The spectrogram without the pauses, in overlapping pieces that are standardised by band and by frame."""
        halves = frames[self.is_speech].reshape(-1, 2, HOP)
        joined = np.pad(halves[:, 0], ((0, 1), (0, 0))) + np.pad(halves[:, 1], ((1, 0), (0, 0)))
        bands = np.sqrt(power(scipy.fft.rfft(_frames(joined.ravel()), FFT_SIZE)) @ _third_octaves())
        pieces = np.lib.stride_tricks.sliding_window_view(bands, len(bands) - SEGMENT + 1, axis=0)
        return _standardised(_standardised(pieces, axis=0), axis=1)

    def estoi(self, degraded: Array) -> float:
        """NaN with under 0.4 s of speech."""
        if self.segments is None:
            return math.nan
        segments = self._segments(_frames(soxr.resample(degraded, RATE, ESTOI_RATE)))
        return float((self.segments * segments).sum(axis=1).mean())

    def measure(self, degraded: Array, *, pesq: bool) -> dict[str, float]:
        """What cannot be measured, as on silence, is NaN."""
        has_sound = len(self.clean) > 0 and bool(np.ptp(self.clean))
        scores = {"si_sdr": si_sdr(self.clean, degraded) if has_sound else math.nan, "estoi": self.estoi(degraded)}
        if pesq:
            can_measure = has_sound and degraded.any()
            score = itu.pesq(RATE, self.clean, degraded, "wb", itu.PesqError.RETURN_VALUES) if can_measure else -1
            scores["pesq"] = score if score > 0 else math.nan
        return scores
