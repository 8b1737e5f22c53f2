"""Short-time Fourier analysis and overlap-add."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.fft

from hushvote.arrays import Array
from hushvote.audio.source import RATE


@dataclass(frozen=True)
class Stft:
    """Hamming-windowed frames of `length` samples, a multiple of `hop`. A filter of ones returns the input."""

    length: int
    hop: int
    taper: bool = True  # window again before overlap-add, which softens a changing filter's edges

    @cached_property
    def window(self) -> Array:
        return np.hamming(self.length).astype(np.float32)

    @cached_property
    def frequencies(self) -> Array:
        return np.fft.rfftfreq(self.length, 1 / RATE)

    @cached_property
    def _synthesis_window(self) -> Array:
        taper = self.window if self.taper else np.ones_like(self.window)
        summed = (self.window * taper).reshape(-1, self.hop).sum(axis=0)
        return taper / np.tile(summed, self.length // self.hop)

    def frames(self, samples: Array) -> Array:
        """A view (frames, length). The ends are mirrored, as zeros would look like a drop in the noise."""
        lead = self.length - self.hop
        padded = np.pad(samples, (lead, lead + -len(samples) % self.hop), mode="reflect")
        return np.lib.stride_tricks.sliding_window_view(padded, self.length)[:: self.hop]

    def analyse(self, samples: Array) -> Array:
        """Shape: (frames, length / 2 + 1)."""
        return scipy.fft.rfft(self.frames(samples) * self.window)

    def synthesise(self, spectra: Array, length: int) -> Array:
        """The first `length` samples of the signal with these spectra."""
        blocks = scipy.fft.irfft(spectra, self.length)
        blocks *= self._synthesis_window
        overlap = self.length // self.hop
        parts = blocks.reshape(len(blocks), overlap, self.hop)
        summed = parts[overlap - 1 :, 0].copy()
        for part in range(1, overlap):
            summed += parts[overlap - 1 - part : len(parts) - part, part]
        return summed.ravel()[:length]


def power(spectra: Array) -> Array:
    return np.square(np.abs(spectra))
