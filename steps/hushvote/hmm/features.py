"""What the HMMs observe: the paper's cepstra, or log mel-band powers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.fft

from hushvote.arrays import Array
from hushvote.audio.level import mean_power
from hushvote.audio.stft import Stft, power


def unit_power_gain(samples: Array) -> np.float32:
    """Models know signals of unit mean power, so that a quiet file behaves like a loud one."""
    return np.float32(1 / np.sqrt(mean_power(samples) or 1))


@dataclass(frozen=True)
class Features:
    length: int
    hop: int
    bands: int = 0  # 0 for cepstra
    knee: float = 700  # Hz; bands are evenly spaced below it, and widen in proportion above
    floor: float = 1e-8  # added to the power of a signal of unit power; keeps digital silence finite

    @cached_property
    def stft(self) -> Stft:
        return Stft(self.length, self.hop, taper=bool(self.bands))

    @cached_property
    def dct(self) -> Array:
        """C of eq. 9. It is orthonormal, so its inverse is its transpose."""
        return scipy.fft.dct(np.eye(self.length // 2 + 1), norm="ortho", axis=0)

    @cached_property
    def spreading(self) -> Array:
        """Triangles (bands, bins) that interpolate from the bands' centres to the bins."""
        warped = np.log1p(self.stft.frequencies / self.knee)
        centres = np.linspace(0, warped[-1], self.bands + 2)[1:-1]
        return np.array([np.interp(warped, centres, row) for row in np.eye(self.bands)], np.float32)

    @cached_property
    def _averaging(self) -> Array:
        return np.ascontiguousarray((self.spreading / self.spreading.sum(axis=1, keepdims=True)).T)

    def of(self, spectra: Array) -> Array:
        """Eq. 3, 7 and 8, or the log mean power in each band. Shapes: (T, bins) to (T, D)."""
        floor = np.float32(self.floor * self.length)
        if self.bands:
            return np.log(power(spectra) @ self._averaging + floor)
        return np.log(power(spectra) + floor) @ self.dct.T.astype(np.float32)


# Without a high floor, empty bands and spectral nulls inflate the variances that log-normal PMC exponentiates.
KINDS = {
    "cepstra": Features(64, 32, floor=1e-4),
    "mel": Features(480, 160, 26),
    "fine": Features(512, 128, 48, knee=150),
}
