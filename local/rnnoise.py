#!/usr/bin/env python3
"""RNNoise as an example of a front-end of your own: rnnoise.py IN_FOLDER OUT_FOLDER. Needs pyrnnoise and soxr."""

import sys
from pathlib import Path

import numpy as np
import soundfile
import soxr
from pyrnnoise import rnnoise

DELAY = 2 * rnnoise.FRAME_SIZE
PEAK = 4000  # in 16-bit steps; it did best at this level on dev


def denoise(samples: np.ndarray, rate: int) -> np.ndarray:
    gain = PEAK / (np.abs(samples).max(initial=0) or 1)
    wide = soxr.resample(samples * gain, rate, rnnoise.SAMPLE_RATE)
    padded = np.pad(wide, (0, DELAY + rnnoise.FRAME_SIZE + -len(wide) % rnnoise.FRAME_SIZE)).astype(np.int16)
    state = rnnoise.create()
    frames = [rnnoise.process_mono_frame(state, frame)[0] for frame in padded.reshape(-1, rnnoise.FRAME_SIZE)]
    rnnoise.destroy(state)
    return soxr.resample(np.concatenate(frames)[DELAY:] / gain, rnnoise.SAMPLE_RATE, rate)[: len(samples)]


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).glob("*.wav")):
        noisy, its_rate = soundfile.read(path)
        primed = denoise(np.tile(noisy, 2), its_rate)[len(noisy) :]  # the first time through, it learns the noise
        soundfile.write(Path(sys.argv[2], path.name), primed, its_rate, "FLOAT")
