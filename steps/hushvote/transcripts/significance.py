"""How sure a WER is, and a difference of two. Speakers are what varies, each with all of their conditions.

Counts have the shape (speakers, conditions), and a WER is the mean over the conditions.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import stdtrit

from hushvote.arrays import Array, seeded

LEVEL = 0.05
FEWEST_SPEAKERS = 6  # five who all agree are still no rarer than one time in 16
FLIPS = 1 << 13  # all sign flips are tried where there are no more than this
SPEAKERS_AT_ONCE = 1024


@dataclass(frozen=True)
class Comparison:
    """One WER minus another, in points, with its 95% interval and two-sided p."""

    difference: float
    low: float
    high: float
    p: float
    speakers: int

    @property
    def too_few(self) -> bool:
        """No difference could be significant, and the interval is endless."""
        return self.speakers < FEWEST_SPEAKERS

    @property
    def is_clear(self) -> bool:
        return self.p < LEVEL

    def __str__(self) -> str:
        if self.too_few:
            return f"{self.difference:+.2f}; {self.speakers} speaker(s) are too few to tell whether that is chance"
        p = "< 0.001" if self.p < 0.001 else f"= {self.p:.3f}"
        interval = f"95% interval {self.low:+.2f} to {self.high:+.2f}"
        return f"{self.difference:+.2f} ({interval}, p {p}, {self.speakers} speakers)"


def _shares(counts: Array, words: Array) -> Array:
    """What each speaker adds to the mean over conditions of counts / words."""
    return (counts / np.maximum(words.sum(axis=0), 1)).mean(axis=1)


@functools.lru_cache(maxsize=4)
def _flips(speakers: int, block: int) -> Array:
    """Rows that mark the speakers whose sign is flipped: every non-empty set of them, or a random sample."""
    if 2**speakers <= FLIPS:
        return (np.arange(1, 2**speakers)[:, None] >> np.arange(speakers) & 1).astype(np.float64)
    return seeded("flips", block).integers(2, size=(FLIPS - 1, speakers)).astype(np.float64)


def _subset_sums(values: Array) -> Array:
    """Shapes: (speakers, columns) to (flips, columns)."""
    blocks = np.array_split(values, math.ceil(len(values) / SPEAKERS_AT_ONCE))
    return np.sum([_flips(len(block), index) @ block for index, block in enumerate(blocks)], axis=0)


def compare(errors: Array, other_errors: Array, words: Array) -> Comparison:
    """The test that flips the signs of speakers' differences, and the differences that it does not reject.

    Flipping a set of speakers raises the total exactly when that set's own difference lies below the one tested.
    """
    differences, weights = 100 * _shares(errors - other_errors, words), _shares(words, words)
    sums, sizes = _subset_sums(np.column_stack([differences, weights])).T
    flips = len(sums) + 1  # with the one that flips nobody
    p = min(2 * (1 + min((sums <= 1e-9).sum(), (sums >= -1e-9).sum())) / flips, 1)
    low, high = -math.inf, math.inf
    if rank := int(LEVEL / 2 * flips):
        own_differences = np.sort(sums / np.maximum(sizes, 1e-12))
        low, high = own_differences[rank - 1], own_differences[-rank]
    return Comparison(float(differences.sum()), float(low), float(high), float(p), len(words))


def wer_interval(errors: Array, words: Array) -> tuple[float, float, float]:
    """The WER and its 95% interval, whose ends are NaN where speakers are too few.

    It is Student's interval on the jackknife's error. Speakers' WERs are skewed upwards, and vary the more the higher
    they are, so the upper end reaches further.
    """
    speakers, wer = len(words), 100 * float(_shares(errors, words).sum())
    if speakers < FEWEST_SPEAKERS:
        return wer, math.nan, math.nan
    without_each = 100 * ((errors.sum(axis=0) - errors) / np.maximum(words.sum(axis=0) - words, 1)).mean(axis=1)
    counting_error = 100 * math.sqrt(errors.sum() + 1) / max(words.sum(), 1)  # speakers may agree by luck
    reach = stdtrit(speakers - 1, 1 - LEVEL / 2) * max(math.sqrt((speakers - 1) * without_each.var()), counting_error)
    return wer, max(wer - reach, 0), wer + reach * (1 + reach / max(wer, reach))
