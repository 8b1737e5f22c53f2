"""From recordings to a trained HMM."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hushvote.arrays import Array, seeded
from hushvote.audio.level import mean_power, without_offset
from hushvote.audio.mix import Noise
from hushvote.audio.source import RATE
from hushvote.errors import UserError
from hushvote.hmm.em import ErgodicGmmHmm, probabilities
from hushvote.hmm.features import Features, unit_power_gain
from hushvote.hmm.model import Hmm

LEAST_FRAMES_EACH = 4
MOST_SECONDS = 2400  # of more than this, an even sample is used
SEQUENCE = 2000  # frames; longer recordings are cut, which bounds the E-step's memory


def _observe(recordings: Iterable[Array], features: Features) -> Iterator[Array]:
    for samples in filter(mean_power, map(without_offset, recordings)):
        gain, step = unit_power_gain(samples), SEQUENCE * features.hop
        for start in range(0, len(samples), step):
            yield features.of(features.stft.analyse(samples[start : start + step] * gain))


def _channel(frames: Array) -> Array:
    loudness = frames.mean(axis=1)
    return frames[loudness >= np.median(loudness)].mean(axis=0)


def _sequences(speakers: Iterable[Iterable[Array]], features: Features) -> list[Array]:
    kept: dict[int, Array] = {}
    channels, seen, stride = [], 0, 1
    for recordings in speakers:
        sequences = list(_observe(recordings, features))
        if features.bands and sequences:
            # Enhancement estimates each speaker's channel, so the model need not spend components on channels.
            channels.append(_channel(np.concatenate(sequences)))
            sequences = [sequence - channels[-1] for sequence in sequences]
        kept |= {number: sequence for number, sequence in enumerate(sequences, seen) if number % stride == 0}
        seen += len(sequences)
        while sum(map(len, kept.values())) * features.hop > MOST_SECONDS * RATE:
            stride *= 2
            kept = {number: sequence for number, sequence in kept.items() if number % stride == 0}
    return [sequence + np.mean(channels, axis=0) for sequence in kept.values()] if channels else list(kept.values())


def _train(sequences: Sequence[Array], features: Features, size: tuple[int, int], iterations: int) -> Hmm:
    needed, available = LEAST_FRAMES_EACH * size[0] * size[1], sum(map(len, sequences))
    if available < needed:
        raise UserError(f"a {size[0]}x{size[1]} model needs {needed} frames of sound, and there are {available}")
    frames = np.concatenate(sequences)
    centre = frames.mean(axis=0, dtype=np.float64).astype(np.float32)
    frames -= centre  # single precision is ample about zero
    model = ErgodicGmmHmm(*size, iterations).fit(frames, [len(sequence) for sequence in sequences])
    # Enhancement may start anywhere in a recording, not only where the training sequences did.
    start = probabilities(np.linalg.matrix_power(model.transmat_, 4096).mean(axis=0))
    return Hmm(start, model.transmat_, model.weights_, model.means_ + centre, model.covars_, features)


def train_speech_hmm(
    speakers: Iterable[Iterable[Array]], features: Features, size: tuple[int, int], iterations: int
) -> Hmm:
    """From each speaker's 16 kHz recordings. `size` is states and mixtures."""
    return _train(_sequences(speakers, features), features, size, iterations)


def train_noise_hmm(samples: Array, features: Features, size: tuple[int, int], iterations: int) -> Hmm:
    """From one 16 kHz recording, which is looped if it is too short for the model."""
    needed = LEAST_FRAMES_EACH * size[0] * size[1] * features.hop
    if len(samples) < needed:
        samples = Noise(samples, "to model").draw(needed, seeded("loop"))
    return train_speech_hmm([[samples]], features, size, iterations)
