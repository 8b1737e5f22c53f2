"""Adding noise to speech at a chosen SNR."""

from collections.abc import Iterable

import numpy as np
lazy from scipy.signal import butter, sosfilt, sosfilt_zi

from hushvote.arrays import Array
from hushvote.audio.level import active_power, headroom, mean_power
from hushvote.audio.source import RATE
from hushvote.errors import UserError

FADE = RATE // 50
SILENT_BELOW = 1e-3  # of the noise's mean power
DRAWS = 1000


def band_limit(noise: Array) -> Array:
    """Keep P.341's band of 50 Hz to 7 kHz, so that inaudible rumble does not count as noise."""
    sections = butter(6, (50, 7000), "bandpass", fs=RATE, output="sos")
    state = sosfilt_zi(sections) * noise[:1].sum()
    limited = np.empty_like(noise)
    for start in range(0, len(noise), 1 << 20):
        block = slice(start, start + (1 << 20))
        limited[block], state = sosfilt(sections, noise[block], zi=state)
    return limited


def _cross_fade(ending: Array, beginning: Array) -> Array:
    angle = (np.arange(len(ending), dtype=np.float32) + 0.5) * np.float32(np.pi / 2 / max(len(ending), 1))
    return ending * np.cos(angle) + beginning * np.sin(angle)


def join(clips: Iterable[Array]) -> Array:
    """Clips end to end, cross-faded at constant power."""
    parts: list[Array] = []
    for clip in clips:
        if parts:
            last = parts.pop()
            fade = min(FADE, len(last) // 2, len(clip) // 2)
            parts += [last[: len(last) - fade], _cross_fade(last[len(last) - fade :], clip[:fade])]
            clip = clip[fade:]
        parts.append(clip)
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


class Noise:
    """A recording to draw stretches from."""

    def __init__(self, samples: Array, name: str) -> None:
        self.samples, self.name, self.power = samples, name, mean_power(samples)
        if self.power == 0:
            raise UserError(f"the noise {name} is silent")

    def draw(self, length: int, generator: np.random.Generator) -> Array:
        """A random stretch that is not silent, looped if the recording is too short."""
        for _ in range(DRAWS):
            if length <= len(self.samples):
                start = generator.integers(len(self.samples) - length + 1)
                stretch = self.samples[start : start + length]
            else:
                fade = min(FADE, len(self.samples) // 2)
                body = len(self.samples) - fade
                loop = np.concatenate([_cross_fade(self.samples[body:], self.samples[:fade]), self.samples[fade:body]])
                stretch = np.resize(np.roll(loop, generator.integers(body)), length)
            if mean_power(stretch) >= SILENT_BELOW * self.power:
                return stretch
        raise UserError(f"the noise {self.name} is silent nearly throughout")


def scale_noise(speech_power: float, noise: Array, snr: float) -> Array:
    return noise * np.float32(np.sqrt(speech_power / mean_power(noise) / 10 ** (snr / 10)))


def mix(speech: Array, noise: Noise, snr: tuple[float, float], generator: np.random.Generator) -> Array:
    """Speech plus noise, at an SNR against its active level that is drawn from the range. Scaled if it would clip."""
    if not len(speech):
        return speech
    drawn = generator.uniform(*snr)  # first, so that a generator of the same seed can tell it again
    speech_power = active_power(speech)
    mixture = scale_noise(speech_power, noise.draw(len(speech), generator), drawn)
    mixture += speech
    mixture *= np.float32(headroom(mixture))
    return mixture
