"""Kaldi's binary archives. kaldiio unpickles what it finds, so it is given only what the recipe itself wrote."""

import io
import struct
from collections.abc import Iterable, Iterator
from typing import IO

import kaldiio

from hushvote.arrays import Array
from hushvote.audio.source import RATE


def read_matrices(archive: bytes) -> Iterator[tuple[str, Array]]:
    return kaldiio.load_ark(io.BytesIO(archive))


def write_matrices(stream: IO[bytes], matrices: Iterable[tuple[str, Array]]) -> None:
    for key, matrix in matrices:
        kaldiio.save_ark(stream, {key: matrix})


def write_waves(stream: IO[bytes], waves: Iterable[tuple[str, Array]]) -> None:
    """An archive of 16-bit mono WAV files."""
    for key, pcm in waves:
        form = struct.pack("<IHHIIHH", 16, 1, 1, RATE, 2 * RATE, 2, 16)
        header = b"RIFF%bWAVEfmt %bdata%b" % (struct.pack("<I", 36 + pcm.nbytes), form, struct.pack("<I", pcm.nbytes))
        stream.write(key.encode() + b" " + header)
        stream.write(pcm.data)
