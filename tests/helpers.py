"""Signals, files and commands that many tests use."""

import os
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import soundfile
from scipy.signal import lfilter

from hushvote.experiment.config import options_of, read_request
from hushvote.frontends.enhancing import enhance_speakers

ROOT = Path(__file__).resolve().parent.parent
RATE = 16000


def vowel(seconds=1.0, pitch=(120, 120), rate=RATE):
    """Harmonics up to 3 kHz of a pitch that glides between two values."""
    phase = 2 * np.pi * np.cumsum(np.linspace(*pitch, round(seconds * rate))) / rate
    return (0.1 * sum(np.sin(k * phase + k) / k for k in range(1, int(3000 / max(pitch))))).astype(np.float32)


def syllables(seconds=3.0, seed=0, rate=RATE):
    """Vowels of changing pitch and colour, with pauses between them."""
    generator, parts = np.random.default_rng(seed), []
    while sum(map(len, parts)) < seconds * rate:
        voiced = vowel(generator.uniform(0.15, 0.35), generator.uniform(100, 200, 2), rate)
        formant = generator.uniform(400, 1500) / rate
        voiced = lfilter([0.2], [1, -1.8 * np.cos(2 * np.pi * formant), 0.81], voiced) * np.hanning(len(voiced)) ** 0.5
        parts += [np.zeros(round(generator.uniform(0.1, 0.3) * rate)), voiced]
    signal = np.concatenate(parts)[: round(seconds * rate)]
    return (0.3 * signal / np.abs(signal).max() + 1e-4 * generator.standard_normal(len(signal))).astype(np.float32)


def hiss(seconds=3.0, level=0.02, seed=1, rate=RATE):
    return (level * np.random.default_rng(seed).standard_normal(round(seconds * rate))).astype(np.float32)


def decibels(signal, error):
    return 10 * np.log10(np.sum(np.square(signal, dtype=float)) / (np.sum(np.square(error, dtype=float)) + 1e-30))


def save(path, samples, rate=RATE, subtype=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, subtype, **options)
    return path


def encode(path, samples, codec):
    """Through FFmpeg, for the formats that libsndfile lacks."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w") as container:
        track = container.add_stream(codec, RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.rate, frame.pts = RATE, 0
        container.mux([*track.encode(frame), *track.encode()])
    return path


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def options_from(*arguments):
    return options_of(read_request(list(map(str, arguments))))


def versions_of(samples, variants, models=None):
    """One utterance under each variant of a front-end."""
    (versions,) = enhance_speakers([{"u": samples}], variants, models)
    return [version["u"] for version in versions]


def execute(command, *, ok=True, **options):
    environment = os.environ | {"HUSHVOTE_PYTHON": sys.executable} | options.pop("env", {})
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, **options)
    assert (done.returncode == 0) == ok, done.stdout[-2000:] + done.stderr[-4000:]
    assert "Traceback" not in done.stderr, done.stderr[-4000:]
    return done


def step(name, *arguments, **options):
    return execute([sys.executable, ROOT / f"steps/{name}.py", *arguments], **options)


def recipe(*arguments, root=ROOT, **options):
    return execute([root / "run.sh", *arguments], **options)


# The ways in which people and their editors save the same lines.
SAVED_AS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "blank lines": lambda text: "\n" + text.replace("\n", " \n\n"),
    "no last newline": lambda text: text.rstrip("\n"),
    "unsorted": lambda text: "".join(reversed(text.splitlines(keepends=True))),
}
