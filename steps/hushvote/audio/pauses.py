"""Cutting a long recording at its pauses."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from hushvote.arrays import Array
from hushvote.audio.source import RATE

STEP = RATE // 100
PAUSE_STEPS = 30  # over which the power is averaged


def cut_at_pauses(samples: Array, longest: float) -> list[slice]:
    """Stretches of at most `longest` seconds. Each ends at the quietest moment of its second half."""
    most = int(longest * RATE) // STEP
    if len(samples) <= most * STEP:
        return [slice(0, len(samples))]
    blocks = (samples[start : start + 6000 * STEP] for start in range(0, len(samples), 6000 * STEP))
    powers = np.concatenate([block[: len(block) // STEP * STEP].reshape(-1, STEP).var(axis=1) for block in blocks])
    levels, cuts = uniform_filter1d(powers.astype(np.float64), PAUSE_STEPS), [0]
    while len(samples) - cuts[-1] * STEP > most * STEP:
        earliest = cuts[-1] + most // 2
        latest = min(cuts[-1] + most, len(levels) - most // 10)  # so that the last stretch is no sliver
        cuts.append(earliest + int(levels[earliest:latest].argmin()))
    starts = [cut * STEP for cut in cuts]
    return list(map(slice, starts, [*starts[1:], len(samples)]))
