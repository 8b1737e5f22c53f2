"""Finding where a recording's spectrum ends, as that of telephone speech does whatever its rate."""

from collections.abc import Sequence

import numpy as np
import scipy.fft

from hushvote.arrays import Array
from hushvote.audio.source import RATE
from hushvote.audio.stft import power

FRAME = 256
WINDOW = np.blackman(FRAME).astype(np.float32)  # a Hamming window would leak into the empty band
LOWEST = 2500  # Hz; a steep fall below it is the noise's own
SLOPE_BINS, FALL_DB = 10, 25  # a recorder's filter falls this far within so many bins, and stays down


def occupied_bandwidth(recordings: Sequence[Array]) -> float:
    """The frequency in Hz above which the recordings hold next to nothing; half the rate if there is none."""
    frames = (samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME) for samples in recordings)
    levels = 10 * np.log10(sum(power(scipy.fft.rfft(each * WINDOW)).sum(axis=0) for each in frames) + 1e-30)
    highest_from = np.maximum.accumulate(levels[::-1])[::-1]
    falls = highest_from[:-SLOPE_BINS] - highest_from[SLOPE_BINS:]
    lowest = LOWEST * FRAME // RATE
    steep = lowest + np.flatnonzero(falls[lowest:] > FALL_DB)
    if not len(steep):
        return RATE / 2
    last_full = np.flatnonzero(highest_from > highest_from[steep[0]] - 6)[-1]
    return float(last_full * RATE / FRAME)
