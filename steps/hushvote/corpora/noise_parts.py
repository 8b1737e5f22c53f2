"""A noise's sound, and its parts for the model, dev and test, which share no sample."""

from collections.abc import Iterator

import numpy as np

from hushvote.arrays import Array, seeded
from hushvote.audio.level import without_offset
from hushvote.audio.mix import join
from hushvote.audio.reading import read
from hushvote.audio.source import RATE
from hushvote.audio.synthetic import generate
from hushvote.corpora.noises import NoiseFiles
from hushvote.errors import UserError

PARTS = {"model": (0, 0.3), "dev": (0.3, 0.55), "test": (0.55, 1)}
MOST_SECONDS = 3600
LEAST_SECONDS = 0.1


def load_noise(noise: NoiseFiles) -> Array:
    """At most an hour of it. Clips are joined in a seeded order, so that each part gets some of every kind."""

    def clips() -> Iterator[Array]:
        left = float(MOST_SECONDS)
        for index in seeded("clips").permutation(len(noise.clips)):
            if left > LEAST_SECONDS:
                yield (clip := without_offset(read(noise.clips[index], most_seconds=left)))
                left -= len(clip) / RATE

    samples = join(clips()) if noise.clips else generate(noise.name)
    if len(samples) < LEAST_SECONDS * RATE:
        raise UserError(f"{noise.clips[0]}: the noise {noise.name} is shorter than {LEAST_SECONDS} s")
    if not np.ptp(samples):
        raise UserError(f"{noise.clips[0]}: the noise {noise.name} is silent")
    return samples


def cut_into_parts(samples: Array, noise: NoiseFiles) -> dict[str, Array]:
    parts = {name: samples[int(start * len(samples)) : int(end * len(samples))] for name, (start, end) in PARTS.items()}
    for name, (start, end) in PARTS.items():
        if not np.ptp(parts[name]):
            raise UserError(
                f"{noise.clips[0]}: the noise is silent from {start:.0%} to {end:.0%}, its {name} part; trim it"
            )
    return parts


def load_part(noise: NoiseFiles, part: str) -> Array:
    """One of `PARTS`, or `all`."""
    return load_noise(noise) if part == "all" else cut_into_parts(load_noise(noise), noise)[part]
