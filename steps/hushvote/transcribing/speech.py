"""Telling speech from silence and from pure noise, for which recognisers make words up."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.signal import butter, sosfilt

from hushvote.arrays import Array
from hushvote.audio.pauses import STEP
from hushvote.audio.source import RATE
from hushvote.transcripts.hypotheses import Word

STEADY_DB, CLEAN_DB = 2.5, 32  # ranges of level: too narrow to hold speech, and so wide that there is no noise
# Below each range, words need this mean confidence. Speech at an SNR of 0 dB has a range of 7 dB or more.
NEEDED = ((STEADY_DB, math.inf), (6, 0.6), (CLEAN_DB, 0.25))
SPEECH_BAND = butter(2, (250, 4000), "bandpass", fs=RATE, output="sos")
LOUD_STEPS, QUIET_STEPS = 15, 10  # of 10 ms


def level_range(samples: Array) -> float:
    """In dB, from the quiet moments to the loudest. Digital silence, as at a file's ends, counts as neither."""
    if len(samples) < LOUD_STEPS * STEP:
        return 0
    in_band = sosfilt(SPEECH_BAND, samples - samples[0])
    powers = in_band[: len(samples) // STEP * STEP].reshape(-1, STEP).var(axis=1)
    powers = powers[powers > 1e-9 * powers.max(initial=0)]
    if len(powers) < LOUD_STEPS:
        return 0
    loud, quiet = (np.convolve(powers, np.ones(steps) / steps, "valid") for steps in (LOUD_STEPS, QUIET_STEPS))
    return float(10 * np.log10(loud.max() / np.percentile(quiet, 5)))


def mean_confidence(words: Sequence[Word]) -> float:
    """NaN if the recogniser gives none."""
    return sum(word.confidence for word in words) / len(words) if words else 0


def is_made_up(words: Sequence[Word], decibels: float) -> bool:
    confidence = np.nan_to_num(mean_confidence(words), nan=1)
    return any(decibels < limit and confidence < needed for limit, needed in NEEDED)
