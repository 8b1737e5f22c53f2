"""Telling speech from silence and from pure noise, for which recognisers make words up."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, sosfilt

from hushvote.arrays import Array
from hushvote.audio.pauses import STEP
from hushvote.audio.source import RATE
from hushvote.transcripts.hypotheses import Word

STEADY_DB, CLEAN_DB = 2.5, 32  # ranges of level: too narrow to hold speech, and so wide that there is no noise
# Below each range, words need this mean confidence. Speech at an SNR of 0 dB has a range of 7 dB or more.
NEEDED = ((STEADY_DB, math.inf), (6, 0.6), (CLEAN_DB, 0.25))
SPEECH_BAND = butter(2, (250, 4000), "bandpass", fs=RATE, output="sos")
LOUD_STEPS, QUIET_STEPS, LONG_PAUSE_STEPS, MARGIN_STEPS = 15, 10, 45, 20  # of 10 ms
SILENT_DB = 50  # below the loudest moment


def _powers(samples: Array) -> Array:
    """In the band of speech, for each step."""
    in_band = sosfilt(SPEECH_BAND, samples - samples[0]) if len(samples) else samples
    return in_band[: len(samples) // STEP * STEP].reshape(-1, STEP).var(axis=1)


def level_range(samples: Array) -> float:
    """In dB, from the quiet moments to the loudest. Digital silence, as at a file's ends, counts as neither."""
    powers = _powers(samples)
    powers = powers[powers > 1e-9 * powers.max(initial=0)]
    if len(powers) < LOUD_STEPS:
        return 0
    loud, quiet = (np.convolve(powers, np.ones(steps) / steps, "valid") for steps in (LOUD_STEPS, QUIET_STEPS))
    return float(10 * np.log10(loud.max() / np.percentile(quiet, 5)))


def between_pauses(samples: Array) -> list[slice]:
    """What is left without the long pauses, each part with a margin. Steady sound is all pause."""
    powers = uniform_filter1d(_powers(samples), QUIET_STEPS)
    if not len(powers):
        return []
    threshold = max(np.percentile(powers, 5) * 10 ** (STEADY_DB / 10), powers.max() * 10 ** (-SILENT_DB / 10))
    sounding = np.flatnonzero(powers > threshold)
    parts = np.split(sounding, np.flatnonzero(np.diff(sounding) > LONG_PAUSE_STEPS) + 1) if len(sounding) else []
    return [slice(max(part[0] - MARGIN_STEPS, 0) * STEP, (part[-1] + MARGIN_STEPS) * STEP) for part in parts]


def mean_confidence(words: Sequence[Word]) -> float:
    """NaN if the recogniser gives none."""
    return sum(word.confidence for word in words) / len(words) if words else 0


def is_made_up(words: Sequence[Word], decibels: float) -> bool:
    confidence = np.nan_to_num(mean_confidence(words), nan=1)
    return any(decibels < limit and confidence < needed for limit, needed in NEEDED)
