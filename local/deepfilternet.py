#!/usr/bin/env python3
"""DeepFilterNet3 as an example of a front-end: deepfilternet.py LIBRARY MODEL IN_FOLDER OUT_FOLDER

LIBRARY is its makers' libdeepfilter.so and MODEL their DeepFilterNet3_onnx.tar.gz, from the project
github.com/Rikorose/DeepFilterNet. This needs numpy, soundfile and soxr, which the recipe's own Python has.
"""

import ctypes
import os
import sys
from pathlib import Path

import numpy as np
import soundfile
import soxr

RATE, FRAME, DELAY = 48_000, 480, 1440
LEVEL, LIMIT_DB = 0.05, 100  # the RMS at which it hears each file, and the most that it may take away


class DeepFilterNet:
    def __init__(self, library: Path, model: Path) -> None:
        self.library = ctypes.CDLL(str(library.absolute()))
        self.library.df_create.argtypes = [ctypes.c_char_p, ctypes.c_float, ctypes.c_char_p]
        self.library.df_create.restype = ctypes.c_void_p
        self.library.df_process_frame.argtypes = [ctypes.c_void_p] * 3
        self.state = self.library.df_create(os.fsencode(model), LIMIT_DB, None)

    def denoise(self, samples: np.ndarray, rate: int) -> np.ndarray:
        gain = LEVEL / (np.sqrt(np.square(samples).sum() / max(len(samples), 1)) or 1)
        wide = soxr.resample(samples * gain, rate, RATE)
        noisy = np.pad(wide, (0, DELAY + FRAME + -len(wide) % FRAME)).astype(np.float32).reshape(-1, FRAME)
        enhanced = np.empty_like(noisy)
        for frame, result in zip(noisy, enhanced):
            self.library.df_process_frame(self.state, frame.ctypes.data, result.ctypes.data)
        return soxr.resample(enhanced.ravel()[DELAY:] / gain, RATE, rate)[: len(samples)]


if __name__ == "__main__":
    if len(sys.argv) != 5 or not all(Path(each).exists() for each in sys.argv[1:]):
        sys.exit(__doc__)
    library, model, noisy_folder, enhanced_folder = map(Path, sys.argv[1:])
    network = DeepFilterNet(library, model)
    # One state runs through all files. A fresh one needs time to learn the noise, which costs short files about 1 dB.
    for path in sorted(noisy_folder.glob("*.wav")):
        samples, rate = soundfile.read(path)
        soundfile.write(enhanced_folder / path.name, network.denoise(samples, rate), rate, "FLOAT")
