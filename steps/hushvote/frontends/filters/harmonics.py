"""Removing voicing: a pitch-synchronous least-squares fit of harmonics with a linear change of amplitude."""

import numpy as np

from hushvote.arrays import Array
from hushvote.audio.source import RATE
from hushvote.compiled import vectorised
from hushvote.frontends.filters.pitch import CANDIDATES, HOP, track_pitch

REFINEMENT = 0.04
MARGIN = int(2.2 * RATE / CANDIDATES[0])  # more than the longest segment


@vectorised
def _dot(first: Array, second: Array) -> np.float32:
    total = np.float32(1e-20)
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@vectorised
def fit_residual(segment: Array, growth: float, residual: Array) -> None:
    """What is left of two periods after the best fit of ramp × harmonics; the ramp rises by `growth` a period.

    Harmonics up to Nyquist span all periodic signals, so the fit falls apart into one for each pair of samples.
    """
    period = len(segment) // 2
    rise = np.float32(2 * (growth - 1) / (growth + 1))
    first, second, first_out, second_out = segment[:period], segment[period:], residual[:period], residual[period:]
    for n in range(period):
        late = np.float32(1) + rise * (np.float32(n) + np.float32(0.5)) / np.float32(period)
        early = late - rise
        periodic = (early * first[n] + late * second[n]) / (early * early + late * late)
        first_out[n] = first[n] - early * periodic
        second_out[n] = second[n] - late * periodic


@vectorised
def _refine(samples: Array, centre: int, guess: float) -> int:
    """The period near the guess at which the stretches on either side of `centre` are most alike."""
    best, best_match = 0, -2.0
    for period in range(round(guess * (1 - REFINEMENT)), round(guess * (1 + REFINEMENT)) + 1):
        before, after = samples[centre - period : centre], samples[centre : centre + period]
        match = _dot(before, after) / np.sqrt(np.float64(_dot(before, before)) * _dot(after, after))
        if match > best_match:
            best, best_match = period, match
    return best


@vectorised
def _overlap_add_residuals(padded: Array, periods: Array) -> Array:
    summed, weights = np.zeros_like(padded), np.full_like(padded, 1e-10)
    residual = np.empty(MARGIN, np.float32)
    centre = MARGIN
    while centre < len(padded) - MARGIN // 2:
        period = _refine(padded, centre, periods[min((centre - MARGIN + HOP // 2) // HOP, len(periods) - 1)])
        before, after = padded[centre - period : centre], padded[centre : centre + period]
        growth = min(max(np.sqrt(_dot(after, after) / _dot(before, before)), 0.5), 2.0)
        fit_residual(padded[centre - period : centre + period], growth, residual)
        target, weight = summed[centre - period :], weights[centre - period :]
        for n in range(2 * period):
            triangle = np.float32(min(n + 1, 2 * period - n)) / np.float32(period)
            target[n] += triangle * residual[n]
            weight[n] += triangle
        centre += period
    return summed / weights


def remove_voicing(samples: Array) -> Array:
    """The aperiodic part of a signal."""
    padded = np.pad(samples, MARGIN, mode="reflect")
    return _overlap_add_residuals(padded, RATE / track_pitch(samples))[MARGIN:-MARGIN]
