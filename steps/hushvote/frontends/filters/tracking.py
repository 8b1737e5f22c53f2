"""Following spectra over time: smoothing, running minima, and the noise tracker of WF and SS."""

import math

import numpy as np

from hushvote.arrays import Array
from hushvote.audio.source import RATE
from hushvote.audio.stft import Stft
from hushvote.compiled import vectorised

STFT = Stft(512, 256)
TINY = np.float32(1e-20)
SEARCH_SECONDS = 1.5
PRESENCE_RATIO = 5.0  # smoothed power this far above its minimum is speech


def memory(seconds: float, hop: int) -> float:
    """The weight of the past in a recursive average with this time constant."""
    return math.exp(-hop / RATE / seconds)


@vectorised
def smooth(values: Array, past: float) -> Array:
    """A recursive average along time, started at the mean of the first frames that it would span."""
    keep, smoothed = np.float32(past), np.empty_like(values)
    span = min(len(values), int(1 / (1 - past)) + 1)
    previous = np.zeros(values.shape[1], np.float32)
    for t in range(span):
        for band in range(values.shape[1]):
            previous[band] += values[t, band] / np.float32(span)
    for t in range(len(values)):
        for band in range(values.shape[1]):
            previous[band] = keep * previous[band] + (np.float32(1) - keep) * (values[t, band] + TINY)
            smoothed[t, band] = previous[band]
    return smoothed


def running_minimum(values: Array, window: int) -> Array:
    """The minimum along time in a window about each frame. At the ends the window keeps its length."""
    window = min(window, len(values))
    minima, covered = values, 1
    while covered < window:
        step = min(covered, window - covered)
        minima, covered = np.minimum(minima[:-step], minima[step:]), covered + step
    return minima[np.clip(np.arange(len(values)) - window // 2, 0, len(minima) - 1)]


def track_noise(power: Array, seconds: float) -> Array:
    """Noise power, averaged both ways in time over the cells that are near their minimum.

    This is minima-controlled averaging; it assumes no leading silence. `seconds` is the time constant.
    """
    smoothed = smooth(power, memory(0.05, STFT.hop))
    minima = running_minimum(smoothed, round(SEARCH_SECONDS * RATE / STFT.hop))
    return _average_absent(power, smoothed, minima, memory(seconds, STFT.hop))


@vectorised
def _average_absent(power: Array, smoothed: Array, minima: Array, past: float) -> Array:
    frames, bins = power.shape
    keep, sums, counts = np.float32(past), np.zeros_like(power), np.zeros_like(power)
    for direction in (1, -1):
        total, count = np.zeros(bins, np.float32), np.zeros(bins, np.float32)
        for step in range(frames):
            t = step if direction == 1 else frames - 1 - step
            for band in range(bins):
                absent = np.float32(smoothed[t, band] < np.float32(PRESENCE_RATIO) * minima[t, band])
                total[band] = keep * total[band] + absent * power[t, band] + TINY
                count[band] = keep * count[band] + absent + np.float32(1e-6)
                sums[t, band] += total[band]
                counts[t, band] += count[band]
    return sums / counts
