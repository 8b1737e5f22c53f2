"""HD: noise from the minima of the signal without its voicing, then spectral subtraction (Kumar et al., section 2)."""

from collections.abc import Iterator, Sequence

import numpy as np

from hushvote.arrays import Array
from hushvote.audio.stft import Stft, power
from hushvote.compiled import vectorised
from hushvote.frontends.filters.harmonics import remove_voicing
from hushvote.frontends.filters.tracking import memory, running_minimum, smooth
from hushvote.frontends.hd import HarmonicDecomposition

STFT = Stft(320, 160, taper=False)
NOISE_KEPT = 0.35  # the harmonic fit takes the rest of the noise's power with it
MINIMUM_BIAS = 1.5
NOISE_FRAME_FACTOR = 2.0  # rfn
VOICING_RANGE = (1.25, 1.5)  # vln, vls
GAIN_FLOOR = 0.02
OVER_SUBTRACTION = (4 / (1 + STFT.frequencies / 800)).astype(np.float32)


@vectorised
def _gains(signal: Array, residual: Array, minima: Array, factors: Array, nfl: float, nsa: float, past: float) -> Array:
    one, keep, gains = np.float32(1), np.float32(past), np.empty_like(signal)
    over = np.zeros(signal.shape[1], np.float32)
    for t in range(len(signal)):
        weight = keep if t else np.float32(0)
        for band in range(signal.shape[1]):
            noise = max(np.float32(MINIMUM_BIAS) * minima[t, band], np.float32(nfl) * residual[t, band])
            ratio = noise / signal[t, band]
            over[band] = weight * over[band] + (one - weight) * (one + OVER_SUBTRACTION[band] * ratio / (one + ratio))
            gain = max(one - np.sqrt(factors[t] * over[band] * ratio), np.float32(GAIN_FLOOR))
            gains[t, band] = min(gain + np.float32(nsa) * np.sqrt(ratio), one)
    return gains


class Analysis:
    """All that the grid's settings share."""

    def __init__(self, samples: Array) -> None:
        self.length, self.spectra = len(samples), STFT.analyse(samples)
        residual = power(STFT.analyse(remove_voicing(samples))) / NOISE_KEPT
        self.signal = smooth(power(self.spectra), memory(0.04, STFT.hop))
        self.residual = smooth(residual, memory(0.1, STFT.hop))
        ratio = self.signal.sum(axis=1) / smooth(residual, memory(0.04, STFT.hop)).sum(axis=1)
        self.voicing = np.interp(ratio, VOICING_RANGE, (0, 1)).astype(np.float32)
        self.minima: dict[int, Array] = {}

    def subtract(self, settings: HarmonicDecomposition) -> Array:
        if settings.vsm not in self.minima:
            self.minima[settings.vsm] = running_minimum(self.residual, settings.vsm)
        factors = NOISE_FRAME_FACTOR + (settings.rfs - NOISE_FRAME_FACTOR) * self.voicing
        minima, past = self.minima[settings.vsm], memory(0.08, STFT.hop)
        gains = _gains(self.signal, self.residual, minima, factors, float(settings.nfl), float(settings.nsa), past)
        return STFT.synthesise(self.spectra * gains, self.length)


def enhance(utterances: Sequence[Array], variants: Sequence[HarmonicDecomposition]) -> Iterator[list[Array]]:
    for analysis in map(Analysis, utterances):
        yield [analysis.subtract(settings) for settings in variants]
