"""Reading and writing sound. Samples are float32, with full scale at 1."""

import functools
import io
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
import soxr

from hushvote.arrays import Array
from hushvote.audio.source import RATE, Source
from hushvote.errors import UserError
from hushvote.files import replacing

NOISEX_RATE = 19980  # its .mat files do not store one
LOUDEST = 32767 / 32768
BLOCK = 1 << 20
SEGMENT_OVERSHOOT = 0.5  # seconds; what Kaldi's extract-segments forgives


@functools.lru_cache(maxsize=1)  # consecutive segments share a recording
def _output_of(command: str, folder: str) -> bytes:
    done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, capture_output=True, input=b"")
    if done.returncode:
        raise UserError(f"`{command}` ended with code {done.returncode}: {done.stderr.decode(errors='replace')[-300:]}")
    return done.stdout


def _matlab_as_wave(path: str) -> io.BytesIO:
    import scipy.io

    try:
        variables = [value for name, value in scipy.io.loadmat(path).items() if not name.startswith("__")]
        (samples,) = (np.squeeze(value).astype(np.float32) for value in variables)
    except (ValueError, TypeError, IndexError, NotImplementedError, scipy.io.matlab.MatReadError):
        raise UserError(f"{path}: expected a MATLAB file (before v7.3) with one variable, as NOISEX-92's") from None
    wave = io.BytesIO()
    soundfile.write(wave, samples / max(1.0, peak(samples)), NOISEX_RATE, "FLOAT", format="WAV")
    wave.seek(0)
    return wave


@contextmanager
def opened(source: Source) -> Iterator[soundfile.SoundFile]:
    if not source.command and not Path(source.path).is_file():
        raise UserError(f"{source}: no such file")
    try:
        if source.command:
            sound = soundfile.SoundFile(io.BytesIO(_output_of(source.command, source.path)))
        elif source.headerless and not _head(source).startswith((b"NIST_1A", b"RIFF")):
            sound = soundfile.SoundFile(source.path, "r", RATE, 1, "PCM_16", "BIG", "RAW")
        elif source.path.lower().endswith(".mat"):
            sound = soundfile.SoundFile(_matlab_as_wave(source.path))
        else:
            sound = soundfile.SoundFile(source.path)
        with sound:
            yield sound
    except soundfile.LibsndfileError as error:
        if b"shorten" in _head(source):
            raise UserError(f"{source}: shorten-compressed SPHERE; unpack it with `sph2pipe -f wav`") from None
        raise UserError(f"{source}: cannot be read as audio ({error.error_string}); convert it to WAV") from None


def _head(source: Source) -> bytes:
    if source.command:
        return _output_of(source.command, source.path)[:1024]
    with Path(source.path).open("rb") as file:
        return file.read(1024)


def span(source: Source, sound: soundfile.SoundFile) -> tuple[int, int]:
    """The first frame and the number of frames that the source takes from its recording."""
    seconds = sound.frames / sound.samplerate
    end = seconds if source.end is None else source.end
    if source.start > seconds or end > seconds + SEGMENT_OVERSHOOT:
        raise UserError(f"{source}: the segment from {source.start:g} to {end:g} s is beyond its {seconds:g} s")
    first = round(source.start * sound.samplerate)
    return first, min(round(end * sound.samplerate), sound.frames) - first


def _blocks(source: Source, sound: soundfile.SoundFile, most_seconds: float = np.inf) -> Iterator[Array]:
    first, left = span(source, sound)
    left = int(min(left, most_seconds * sound.samplerate))
    if first:
        sound.seek(first)
    while left > 0 and len(block := sound.read(min(left, BLOCK), dtype="float32", always_2d=True)):
        if not np.isfinite(block).all():
            raise UserError(f"{source}: holds samples that are NaN or infinite")
        left -= len(block)
        yield block


def read(source: Source | Path, *, most_seconds: float = np.inf) -> Array:
    """A recording as 16 kHz mono. It is converted in blocks, so a long one is never in memory at its own rate."""
    source = source if isinstance(source, Source) else Source(str(source))
    empty = np.zeros(0, np.float32)
    with opened(source) as sound:
        blocks = (
            block[:, 0] if sound.channels == 1 else block.mean(axis=1) for block in _blocks(source, sound, most_seconds)
        )
        if sound.samplerate * source.speed == RATE:
            return np.concatenate([empty, *blocks])
        stream = soxr.ResampleStream(sound.samplerate * source.speed, RATE, 1, dtype="float32")
        return np.concatenate([*map(stream.resample_chunk, blocks), stream.resample_chunk(empty, last=True)])


def read_as_stored(source: Source) -> tuple[Array, int, str]:
    """Samples (frames, channels), their rate and soundfile's name for their encoding."""
    with opened(source) as sound:
        samples, filled = np.empty((span(source, sound)[1], sound.channels), np.float32), 0
        for block in _blocks(source, sound):
            samples[filled : filled + len(block)] = block
            filled += len(block)
        return samples[:filled], sound.samplerate, sound.subtype


def resample(samples: Array, rate: float, new_rate: float) -> Array:
    return samples if rate == new_rate else soxr.resample(samples, rate, new_rate)


def peak(samples: Array) -> float:
    return float(max(samples.max(initial=0), -samples.min(initial=0)))


def headroom(samples: Array) -> float:
    """The gain, at most 1, that keeps the samples from clipping as integers."""
    return 1 / max(1, samples.max(initial=0) / LOUDEST, -samples.min(initial=0))


def to_pcm(samples: Array) -> Array:
    """16-bit samples, scaled as a whole where they would clip."""
    return np.rint(samples * np.float32(32768 * headroom(samples))).astype(np.int16)


def write(path: Path, samples: Array, rate: int = RATE, encoding: str = "PCM_16") -> None:
    """Write in the format that the suffix names, and in `encoding` where the format has it. Never clips."""
    suffix = path.suffix[1:].upper()
    form = {"SPH": "NIST", "AIF": "AIFF", "OGA": "OGG", "OPUS": "OGG", "WAVE": "WAV"}.get(suffix, suffix)
    if form not in soundfile.available_formats() or form == "RAW":
        raise UserError(f"{path}: cannot tell an audio format from the name; end it in .wav or .flac")
    if not soundfile.check_format(form, encoding) or (form == "WAV" and not encoding.startswith(("PCM", "FL", "DO"))):
        encoding = soundfile.default_subtype(form)
    gain = np.float32(1 if encoding in ("FLOAT", "DOUBLE") else headroom(samples))
    channels = samples.shape[1] if samples.ndim > 1 else 1
    try:
        with replacing(path) as name, soundfile.SoundFile(name, "w", rate, channels, encoding, format=form) as sound:
            for start in range(0, len(samples), 1 << 16):  # libsndfile's Ogg encoder crashes on long blocks
                block = samples[start : start + (1 << 16)] * gain
                sound.write(to_pcm(block) if encoding == "PCM_16" else block)
    except soundfile.LibsndfileError as error:
        raise UserError(f"{path}: cannot be written ({error.error_string})") from None
