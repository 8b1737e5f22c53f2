"""Pitch by subharmonic summation, smoothed by a Viterbi search."""

import functools

import numpy as np
import scipy.fft
import soxr

from hushvote.arrays import Array
from hushvote.audio.source import RATE
from hushvote.compiled import vectorised

HOP = RATE // 100
HIGHEST_PEAK = 1250
PER_OCTAVE = 48
CANDIDATES = 60 * 2 ** (np.arange(int(PER_OCTAVE * np.log2(350 / 60)) + 1) / PER_OCTAVE)
HARMONICS, DECAY = 15, 0.84
LARGEST_MOVE = 4  # candidates per frame

LOW_RATE, WINDOW, FFT_SIZE = 3200, 128, 256  # 40 ms, at a rate that just holds the peaks
BINS = HIGHEST_PEAK * FFT_SIZE // LOW_RATE + 1


@functools.cache
def _summation() -> Array:
    """Weights (bins, candidates) that add the spectrum up at each candidate's harmonics."""
    orders = np.arange(1, HARMONICS + 1)[:, None]
    positions = orders * CANDIDATES * FFT_SIZE / LOW_RATE
    interpolation = np.maximum(1 - np.abs(np.arange(BINS)[:, None, None] - positions), 0)
    return (interpolation * DECAY ** (orders - 1)).sum(axis=1).astype(np.float32)


@vectorised
def _best_path(scores: Array) -> Array:
    frames, candidates = scores.shape
    totals = np.zeros((frames + 1, candidates + 2 * LARGEST_MOVE), np.float32)  # scores are positive: 0 is a wall
    for t in range(frames):
        before, after = totals[t], totals[t + 1, LARGEST_MOVE:]
        for candidate in range(candidates):
            best = before[candidate]
            for move in range(1, 2 * LARGEST_MOVE + 1):
                best = max(best, before[candidate + move])
            after[candidate] = best + scores[t, candidate]
    path = np.empty(frames, np.int64)
    position = np.argmax(totals[frames])
    for t in range(frames - 1, -1, -1):
        path[t] = position - LARGEST_MOVE
        if t:
            position += np.argmax(totals[t, position - LARGEST_MOVE : position + LARGEST_MOVE + 1]) - LARGEST_MOVE
    return path


def track_pitch(samples: Array) -> Array:
    """The pitch in Hz at every multiple of `HOP`, voiced or not."""
    low = np.pad(soxr.resample(samples, RATE, LOW_RATE), (WINDOW // 2, WINDOW // 2))
    frames = np.lib.stride_tricks.sliding_window_view(low, WINDOW)[:: HOP * LOW_RATE // RATE]
    magnitudes = np.abs(scipy.fft.rfft(frames * np.hamming(WINDOW).astype(np.float32), FFT_SIZE)[:, : BINS + 1])

    peaks = np.zeros((len(frames), BINS + 2), bool)
    peaks[:, 2:-1] = (magnitudes[:, 1:-1] > magnitudes[:, :-2]) & (magnitudes[:, 1:-1] >= magnitudes[:, 2:])
    near_peak = peaks[:, :-2] | peaks[:, 1:-1] | peaks[:, 2:]
    scores = (magnitudes[:, :BINS] * near_peak) @ _summation()
    return CANDIDATES[_best_path(scores / (scores.max() + np.float32(1e-20)) + np.float32(1e-3))]
