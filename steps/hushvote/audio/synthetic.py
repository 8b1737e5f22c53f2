"""The demo's generated noises."""

import numpy as np

from hushvote.arrays import Array, seeded
from hushvote.audio.source import RATE

LENGTH = 40 * RATE


def _coloured(generator: np.random.Generator, corner: float, order: float) -> Array:
    """Gaussian noise whose amplitude falls as frequency^-order above the corner."""
    spectrum = np.fft.rfft(generator.standard_normal(LENGTH))
    return np.fft.irfft(spectrum / (1 + (np.fft.rfftfreq(LENGTH, 1 / RATE) / corner) ** order))


def _rumble(generator: np.random.Generator) -> Array:
    return _coloured(generator, 120, 1.5)


def _surf(generator: np.random.Generator) -> Array:
    swell = _coloured(generator, 1.5, 4)
    return _coloured(generator, 900, 1) * np.exp(0.5 * swell / swell.std())


def _machinegun(generator: np.random.Generator) -> Array:
    envelope, time = np.full(LENGTH + 2 * RATE, 0.003), 0.0
    shot = np.exp(-np.arange(RATE // 4) / (0.015 * RATE))
    while time < LENGTH / RATE:
        for _ in range(generator.integers(3, 8)):
            envelope[round(time * RATE) :][: len(shot)] += shot * generator.uniform(0.7, 1)
            time += 0.11
        time += generator.uniform(0.2, 0.7)
    return _coloured(generator, 400, 1.2) * envelope[:LENGTH]


def generate(name: str) -> Array:
    samples = {"rumble": _rumble, "surf": _surf, "machinegun": _machinegun}[name](seeded("noise", name))
    return (0.5 * samples / np.abs(samples).max()).astype(np.float32)
