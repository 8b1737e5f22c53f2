"""Reading and writing sound. Samples are float32, with full scale at 1."""

import functools
import io
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from hushvote.arrays import Array
from hushvote.audio.source import RATE, Source
from hushvote.errors import UserError
from hushvote.files import replacing

NOISEX_RATE = 19980  # its .mat files do not store one
LOUDEST = 32767 / 32768
BLOCK_SECONDS = 20
FLOAT_ENCODINGS = ("FLOAT", "DOUBLE")  # these cannot clip, and may hold NaN
SEGMENT_OVERSHOOT = 0.5  # seconds; what Kaldi's extract-segments forgives


class Form(NamedTuple):
    rate: int
    channels: int
    encoding: str  # soundfile's name for it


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
    soundfile.write(wave, samples * headroom(samples), NOISEX_RATE, "FLOAT", format="WAV")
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


def blocks_of(source: Source, most_seconds: float = np.inf) -> Iterator[Array]:
    """The samples as stored, in blocks (frames, channels) of `BLOCK_SECONDS`."""
    with opened(source) as sound:
        first, left = span(source, sound)
        left = int(min(left, most_seconds * sound.samplerate))
        if first:
            sound.seek(first)
        while len(block := sound.read(min(left, BLOCK_SECONDS * sound.samplerate), "float32", always_2d=True)):
            if not np.isfinite(block).all():
                raise UserError(f"{source}: holds samples that are NaN or infinite")
            left -= len(block)
            yield block


def form_of(source: Source) -> Form:
    with opened(source) as sound:
        return Form(sound.samplerate, sound.channels, sound.subtype)


def to_our_rate(blocks: Iterable[Array], rate: float, channels: int) -> Array:
    """Converted block by block, so that a long recording is never in memory at its own rate."""
    empty = np.zeros((0, channels), np.float32)
    if rate == RATE:
        return np.concatenate([empty, *blocks])
    stream = soxr.ResampleStream(rate, RATE, channels, dtype="float32")
    return np.concatenate([*map(stream.resample_chunk, blocks), stream.resample_chunk(empty, last=True)])


def read(source: Source | Path, *, most_seconds: float = np.inf) -> Array:
    """A recording as 16 kHz mono."""
    source = source if isinstance(source, Source) else Source(str(source))
    mono = (
        block.mean(axis=1, keepdims=True) if block.shape[1] > 1 else block for block in blocks_of(source, most_seconds)
    )
    return to_our_rate(mono, form_of(source).rate * source.speed, 1)[:, 0]


def headroom(samples: Array) -> float:
    """The gain, at most 1, that keeps the samples from clipping as integers."""
    return 1 / max(1, samples.max(initial=0) / LOUDEST, -samples.min(initial=0))


def to_pcm(samples: Array) -> Array:
    """16-bit samples, scaled as a whole where they would clip."""
    return np.rint(samples * np.float32(32768 * headroom(samples))).astype(np.int16)


def container_of(path: Path) -> str:
    """soundfile's name for the format that the suffix stands for."""
    suffix = path.suffix[1:].upper()
    container = {"SPH": "NIST", "AIF": "AIFF", "OGA": "OGG", "OPUS": "OGG", "WAVE": "WAV"}.get(suffix, suffix)
    if container not in soundfile.available_formats() or container == "RAW":
        raise UserError(f"{path}: cannot tell an audio format from the name; end it in .wav or .flac")
    return container


def write_blocks(path: Path, blocks: Callable[[], Iterable[Array]], form: Form) -> None:
    """Write in the form's encoding if the file's format has it. `blocks` is gone through twice, so as never to clip."""
    container, encoding = container_of(path), "OPUS" if path.suffix.lower() == ".opus" else form.encoding
    if not (encoding.startswith(("PCM", "OPUS", *FLOAT_ENCODINGS)) and soundfile.check_format(container, encoding)):
        encoding = soundfile.default_subtype(container)
    gain = np.float32(1 if encoding in FLOAT_ENCODINGS else min(map(headroom, blocks()), default=1))
    try:
        with replacing(path) as name, soundfile.SoundFile(name, "w", *form[:2], encoding, format=container) as sound:
            for block in blocks():
                for start in range(0, len(block), 1 << 16):  # libsndfile's Ogg encoder crashes on long writes
                    scaled = block[start : start + (1 << 16)] * gain
                    sound.write(to_pcm(scaled) if encoding == "PCM_16" else scaled)
    except soundfile.LibsndfileError as error:
        raise UserError(f"{path}: cannot be written ({error.error_string})") from None


def write(path: Path, samples: Array, encoding: str = "PCM_16") -> None:
    """Write 16 kHz mono."""
    write_blocks(path, lambda: [samples], Form(RATE, 1, encoding))
