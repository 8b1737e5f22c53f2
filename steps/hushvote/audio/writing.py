"""Writing sound, scaled down as a whole where it would clip."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import soundfile

from hushvote.arrays import Array
from hushvote.audio.level import headroom
from hushvote.audio.source import RATE
from hushvote.errors import UserError
from hushvote.files import replacing

CONTAINERS = {"SPH": "NIST", "AIF": "AIFF", "OGA": "OGG", "OPUS": "OGG", "WAVE": "WAV"}  # by suffix, where they differ
# soundfile's names for FFmpeg's codecs, without their byte order.
ENCODINGS = {
    "pcm_u8": "PCM_U8",
    "pcm_s8": "PCM_S8",
    "pcm_s16": "PCM_16",
    "pcm_s24": "PCM_24",
    "pcm_s32": "PCM_32",
    "pcm_f32": "FLOAT",
    "pcm_f64": "DOUBLE",
    "pcm_mulaw": "ULAW",
    "pcm_alaw": "ALAW",
    "opus": "OPUS",
}
UNCLIPPED = ("FLOAT", "DOUBLE")
LONGEST_WRITE = 1 << 16  # frames; libsndfile's Ogg encoder crashes on more


def to_pcm(samples: Array) -> Array:
    """16-bit samples."""
    return np.rint(samples * np.float32(32768 * headroom(samples))).astype(np.int16)


def encoding_of(codec: str, bits: int) -> str:
    """The encoding that keeps what a file of this codec holds."""
    if codec in ("flac", "alac", "wavpack") and bits > 16:
        return "PCM_24"
    return ENCODINGS.get(codec.removesuffix("le").removesuffix("be"), "PCM_16")


def container_of(path: Path) -> str | None:
    """soundfile's name for the format that the suffix stands for, if it can write that."""
    suffix = path.suffix[1:].upper()
    container = CONTAINERS.get(suffix, suffix)
    return container if container in soundfile.available_formats() and container != "RAW" else None


def check_name(path: Path) -> None:
    if not container_of(path):
        raise UserError(f"{path}: sound cannot be written under this name; end it in .wav or .flac")


def write_blocks(path: Path, blocks: Callable[[], Iterable[Array]], rate: int, channels: int, encoding: str) -> None:
    """Write in this encoding if the file's format has it. `blocks` is gone through twice, so as never to clip."""
    check_name(path)
    container = container_of(path)
    if path.suffix.lower() == ".opus":
        encoding = "OPUS"
    if not soundfile.check_format(container, encoding):
        encoding = soundfile.default_subtype(container)
    gain = np.float32(1 if encoding in UNCLIPPED else min(map(headroom, blocks()), default=1))
    try:
        with (
            replacing(path) as name,
            soundfile.SoundFile(name, "w", rate, channels, encoding, format=container) as sound,
        ):
            for block in blocks():
                for start in range(0, len(block), LONGEST_WRITE):
                    scaled = block[start : start + LONGEST_WRITE] * gain
                    sound.write(to_pcm(scaled) if encoding == "PCM_16" else scaled)
    except soundfile.LibsndfileError as error:
        raise UserError(f"{path}: cannot be written ({error.error_string})") from None


def write(path: Path, samples: Array, encoding: str = "PCM_16") -> None:
    """Write 16 kHz mono."""
    write_blocks(path, lambda: [samples], RATE, 1, encoding)
