"""Reading sound, through FFmpeg. Samples are float32, with full scale at 1."""

import functools
import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import soxr
lazy import scipy.io

from hushvote.arrays import Array
from hushvote.audio.level import mean_power
from hushvote.audio.source import RATE, Source, output_of
from hushvote.errors import UserError

NOISEX_RATE = 19980  # its .mat files do not store one
BLOCK_SECONDS = 20
LARGEST_SAMPLE = 2.0**32  # floats that kept an integer format's scale reach half of this
SEGMENT_OVERSHOOT = 0.5  # seconds; what Kaldi's extract-segments forgives
LEAST_KEPT = 0.3  # of the power that unrelated channels would keep in their mean; less means that they cancel
# A playlist with a sound file's name must not reach the network, and looking for other codecs inside PCM is slow.
FFMPEG_OPTIONS = {"protocol_whitelist": "file", "max_probe_packets": "1"}


class Form(NamedTuple):
    rate: int
    channels: int
    codec: str  # FFmpeg's name for it
    bits: int  # of a decoded sample


def check_samples(samples: Array, name: object) -> None:
    if not np.abs(samples).max(initial=0) <= LARGEST_SAMPLE:
        raise UserError(f"{name} holds samples that are NaN, infinite or far beyond full scale")


def _matlab_samples(path: str) -> bytes:
    try:
        variables = [value for name, value in scipy.io.loadmat(path).items() if not name.startswith("__")]
        (samples,) = (np.squeeze(value).astype("<f4") for value in variables)
    except ValueError, TypeError, IndexError, NotImplementedError, scipy.io.matlab.MatReadError:
        raise UserError(f"{path}: expected a MATLAB file (before v7.3) with one variable, as NOISEX-92's") from None
    check_samples(samples, path)
    return (samples / np.abs(samples).max(initial=1)).tobytes()


def _bytes_at(path: str, offset: int, count: int) -> bytes:
    with Path(path).open("rb") as file:
        file.seek(offset)
        return file.read(count)


def _open_container(source: Source) -> av.container.InputContainer:
    target: str | io.BytesIO = f"file:{source.path}"
    raw_format, raw_rate = None, RATE
    if source.command:
        target = io.BytesIO(output_of(source.command, source.path))
    elif not Path(source.path).is_file():
        raise UserError(f"{source}: no such file")
    elif source.offset is not None:
        size = 8 + int.from_bytes(_bytes_at(source.path, source.offset + 4, 4), "little")  # as its RIFF header says
        target = io.BytesIO(_bytes_at(source.path, source.offset, size))
    elif source.headerless and _bytes_at(source.path, 0, 4) not in (b"NIST", b"RIFF"):
        raw_format = "s16be"
    elif source.path.lower().endswith(".mat"):
        target, raw_format, raw_rate = io.BytesIO(_matlab_samples(source.path)), "f32le", NOISEX_RATE
    options = FFMPEG_OPTIONS | ({"sample_rate": str(raw_rate)} if raw_format else {})
    return av.open(target, "r", raw_format, container_options=options)


@contextmanager
def _track(source: Source) -> Iterator[av.AudioStream]:
    try:
        with _open_container(source) as container:
            tracks = container.streams.audio
            if len(tracks) > 1:
                raise UserError(f"{source}: holds {len(tracks)} sound tracks; take one out with `ffmpeg -map 0:a:0`")
            if not tracks or not tracks[0].cctx or not tracks[0].cctx.rate or not tracks[0].cctx.channels:
                raise UserError(f"{source}: cannot be read as audio (it has no sound track)")
            if (source.channel or 0) >= tracks[0].cctx.channels:
                raise UserError(f"{source}: has no channel {source.channel}; they are counted from 0")
            yield tracks[0]
    except av.FFmpegError as error:
        raise UserError(f"{source}: cannot be read as audio, or not to its end ({error.strerror})") from None


def form_of(source: Source) -> Form:
    with _track(source) as track:
        channels, bits = (
            track.cctx.channels if source.channel is None else 1,
            track.cctx.format.bits if track.cctx.format else 16,
        )
        return Form(track.cctx.rate, channels, track.cctx.codec.canonical_name, bits)


def stated_seconds(source: Source) -> float:
    """The length by the file's header, or 0 if it gives none. Only decoding tells for sure."""
    with _track(source) as track:
        whole = float(track.duration * track.time_base) if track.duration and track.time_base else 0
    return (source.end or whole) - source.start


def _frames(track: av.AudioStream) -> Iterator[av.AudioFrame]:
    assert isinstance(track.container, av.container.InputContainer)
    for packet in track.container.demux(track):
        try:
            yield from track.decode(packet)
        except av.InvalidDataError:
            if track.cctx.codec.canonical_name != "mp3":  # which may have tags and padding between frames
                raise


def _decoded(track: av.AudioStream, source: Source) -> Iterator[Array]:
    """The whole track, in blocks (frames, channels) of `BLOCK_SECONDS`."""
    rate, channels = track.cctx.rate, track.cctx.channels
    waiting, to_floats = av.AudioFifo(), av.AudioResampler("flt")

    def block(frame: av.AudioFrame) -> Array:
        (floats,) = to_floats.resample(frame)
        samples = floats.to_ndarray().reshape(-1, channels)
        check_samples(samples, source)
        return samples

    for frame in _frames(track):
        frame.pts = None  # joined files repeat their times
        if (frame.rate, frame.layout.nb_channels) != (rate, channels):
            raise UserError(f"{source}: its rate or channels change part of the way; convert it to WAV with ffmpeg")
        waiting.write(frame)
        yield from map(block, waiting.read_many(BLOCK_SECONDS * rate))
    if rest := waiting.read():
        yield block(rest)


@functools.lru_cache(maxsize=2)
def _recording(source: Source) -> tuple[Array, int]:
    """A recording that has segments, and its rate. It is decoded once, to disk, as few formats can seek exactly."""
    with _track(source) as track, tempfile.TemporaryFile() as file:
        for block in _decoded(track, source):
            block.tofile(file)
        samples = np.memmap(file, np.float32, "r") if file.tell() else np.zeros(0, np.float32)
        return samples.reshape(-1, track.cctx.channels), track.cctx.rate


def _segment(source: Source) -> tuple[Iterator[Array], int]:
    samples, rate = _recording(replace(source, start=0.0, end=None))
    seconds = len(samples) / rate
    end = seconds if source.end is None else source.end
    if source.start > seconds or end > seconds + SEGMENT_OVERSHOOT:
        raise UserError(f"{source}: the segment from {source.start:g} to {end:g} s is beyond its {seconds:g} s")
    return in_blocks(samples[round(source.start * rate) : round(end * rate)], rate), rate


def in_blocks(samples: Array, rate: int) -> Iterator[Array]:
    step = BLOCK_SECONDS * rate
    return (np.asarray(samples[start : start + step]) for start in range(0, len(samples), step))


@contextmanager
def _opened(source: Source) -> Iterator[tuple[Iterator[Array], int]]:
    """The source's blocks, and their rate."""
    channels = slice(None) if source.channel is None else [source.channel]
    if source.start or source.end is not None:
        blocks, rate = _segment(source)
        yield (block[:, channels] for block in blocks), rate
    else:
        with _track(source) as track:
            yield (block[:, channels] for block in _decoded(track, source)), track.cctx.rate


def blocks_of(source: Source) -> Iterator[Array]:
    """The samples at their own rate, in blocks (frames, channels) of `BLOCK_SECONDS`."""
    with _opened(source) as (blocks, _):
        yield from blocks


def to_our_rate(blocks: Iterable[Array], rate: float, channels: int) -> Array:
    """Converted block by block, so that a long recording is never in memory at its own rate."""
    empty = np.zeros((0, channels), np.float32)
    if rate == RATE:
        return np.concatenate([empty, *blocks])
    stream = soxr.ResampleStream(rate, RATE, channels, dtype="float32")
    return np.concatenate([*map(stream.resample_chunk, blocks), stream.resample_chunk(empty, last=True)])


def _as_mono(blocks: Iterable[Array], source: Source, most_frames: float) -> Iterator[Array]:
    kept = expected = frames = 0.0
    for block in blocks:
        block = block[: int(min(most_frames - frames, len(block)))]
        mono = block
        if block.shape[1] > 1:
            mono = block.mean(axis=1, keepdims=True)
            kept += len(block) * mean_power(mono[:, 0])
            expected += len(block) * mean_power(block.ravel()) / block.shape[1]
        yield mono
        frames += len(block)
        if frames + 1 > most_frames:
            break
    if kept < LEAST_KEPT * expected:
        raise UserError(f"{source}: its channels cancel each other; keep one, as with `sox IN OUT remix 1`")


def read(source: Source | Path, *, most_seconds: float = np.inf) -> Array:
    """A recording as 16 kHz mono: the channel that the source names, or else the mean of all."""
    source = source if isinstance(source, Source) else Source(str(source))
    with _opened(source) as (blocks, rate):
        return to_our_rate(_as_mono(blocks, source, most_seconds * rate), rate * source.speed, 1)[:, 0]
