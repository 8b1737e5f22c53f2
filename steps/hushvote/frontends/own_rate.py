"""Enhancing sound of any rate and number of channels, and giving it back in the same form."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import soxr

from hushvote.arrays import Array
from hushvote.audio.source import RATE
from hushvote.frontends.denoiser import Denoiser
from hushvote.frontends.enhancing import enhance
from hushvote.frontends.models import Models

STEP = RATE // 100


def enhance_channels(recordings: Sequence[Array], denoiser: Denoiser, models: Models | None) -> list[Array]:
    """One speaker's recordings at 16 kHz (frames, channels), channel by channel."""
    enhanced = [np.empty_like(recording) for recording in recordings]
    for channel in range(max(recording.shape[1] for recording in recordings)):
        having = [index for index, recording in enumerate(recordings) if channel < recording.shape[1]]
        for index, version in zip(
            having, enhance([recordings[index][:, channel] for index in having], denoiser, models)
        ):
            enhanced[index][:, channel] = version
    return enhanced


def _treble_gain(before: Array, after: Array, times: Array) -> Array:
    """How much the enhancement turned the high frequencies down, at these positions in 16 kHz samples."""
    starts = np.arange(0, len(before), STEP)
    old, new = (
        np.add.reduceat(np.diff(each, 2, axis=0, prepend=each[[0, 0]]) ** 2, starts) + 1e-20 for each in (before, after)
    )
    return np.column_stack([np.interp(times, starts + STEP / 2, gain) for gain in np.sqrt(np.minimum(new / old, 1)).T])


def at_own_rate(blocks: Callable[[], Iterable[Array]], rate: int, before: Array, after: Array) -> Iterator[Array]:
    """The original's blocks, which start on whole seconds, changed as its 16 kHz copy was from `before` to `after`.

    What lies above 8 kHz is kept, and follows the gain of the highest frequencies below.
    """
    if rate == RATE:
        yield after
        return
    second = 0
    for block in blocks():
        lead, seconds = min(second, 1), math.ceil(len(block) / rate)
        around = slice((second - lead) * RATE, (second + seconds + 1) * RATE)
        old, new = before[around], after[around]
        second += seconds
        if len(old) < STEP:
            yield block
        else:
            gain = _treble_gain(old, new, (lead + np.arange(len(block)) / rate) * RATE).astype(np.float32)
            padded = np.pad(np.hstack([old, new]), ((0, STEP), (0, 0)))
            old, new = np.hsplit(soxr.resample(padded, RATE, rate)[lead * rate :][: len(block)], 2)
            yield new + gain * (block - old)
