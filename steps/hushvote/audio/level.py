"""Signal levels and ratios."""

import numpy as np
lazy from scipy.ndimage import maximum_filter1d
lazy from scipy.signal import lfilter

from hushvote.arrays import Array
from hushvote.audio.source import RATE

STEP = 16  # samples; the 30 ms envelope loses nothing on a 1 ms grid
TIME_CONSTANT, HANGOVER, MARGIN_DB = 0.03, 0.2, 15.9
LOUDEST = 32767 / 32768
SLIGHT_OFFSET = 0.05  # of the RMS; it moves a level by 0.01 dB


def mean_power(samples: Array) -> float:
    blocks = (samples[start : start + 65536].astype(np.float64) for start in range(0, len(samples), 65536))
    return float(sum(block @ block for block in blocks)) / max(len(samples), 1)


def headroom(samples: Array) -> float:
    """The gain, at most 1, that keeps the samples from clipping as integers."""
    return 1 / max(1, samples.max(initial=0) / LOUDEST, -samples.min(initial=0))


def offset_of(samples: Array) -> np.float32:
    """The DC offset, which has power but is no sound. A slight one counts as none, so that silence stays zero."""
    mean = samples.sum(dtype=np.float64) / max(len(samples), 1)
    return np.float32(mean if mean**2 > SLIGHT_OFFSET**2 * mean_power(samples) else 0)


def without_offset(samples: Array) -> Array:
    offset = offset_of(samples)
    return samples - offset if offset else samples


def active_power(samples: Array) -> float:
    """Mean power while the speaker is active (ITU-T P.56, method B), so that pauses do not lower it."""
    samples = without_offset(samples)
    overall = mean_power(samples)
    if overall == 0 or len(samples) < STEP:
        return overall
    envelope = np.abs(samples[: len(samples) // STEP * STEP]).reshape(-1, STEP).mean(axis=1, dtype=np.float64)
    decay = np.exp(-STEP / RATE / TIME_CONSTANT)
    for _ in range(2):
        envelope = lfilter([1 - decay], [1, -decay], envelope)
    reach = round(HANGOVER * RATE / STEP) // 2
    held = np.sort(maximum_filter1d(envelope, 2 * reach + 1, origin=reach, mode="constant"))

    thresholds = held[-1] * 2.0 ** np.arange(-16, 0.01, 0.25)
    activity = 1 - np.searchsorted(held, thresholds) / len(held)
    levels = 10 * np.log10(overall / activity)
    excess = levels - 20 * np.log10(thresholds) - MARGIN_DB
    crossed = np.flatnonzero(excess <= 0)
    if not len(crossed) or crossed[0] == 0:
        return overall
    around = [crossed[0], crossed[0] - 1]
    return float(10 ** (np.interp(0, excess[around], levels[around]) / 10))


def snr(clean: Array, degraded: Array) -> float:
    """The plain energy ratio over the whole sequence, in dB."""
    return float(10 * np.log10(mean_power(clean) / mean_power(degraded - clean)))
