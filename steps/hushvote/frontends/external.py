"""A user's own front-end: a command that takes a folder of WAV files and a folder to write them to."""

import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from hushvote.arrays import Array
from hushvote.audio.level import headroom
from hushvote.audio.reading import read
from hushvote.audio.source import RATE, audio_files
from hushvote.audio.writing import write
from hushvote.errors import UserError
from hushvote.files import safe_name

LENGTH_TOLERANCE = RATE // 4


def enhance(
    speakers: Iterable[dict[str, Array]], command: str, folder: str, scratch: Path
) -> Iterator[dict[str, Array]]:
    """Run the command once, in `folder`, on all the speakers' utterances. No path tells it their condition."""
    with tempfile.TemporaryDirectory(dir=scratch.absolute()) as temporary:
        noisy, enhanced = Path(temporary, "in"), Path(temporary, "out")
        noisy.mkdir()
        enhanced.mkdir()
        lengths = []
        for speaker in speakers:
            lengths.append({key: (len(samples), headroom(samples)) for key, samples in speaker.items()})
            for key, samples in speaker.items():
                write(noisy / f"{safe_name(key)}.wav", samples)
        if code := subprocess.call(["bash", "-c", f'{command} "$@"', "front-end", noisy, enhanced], cwd=folder):
            raise UserError(f"the front-end `{command}` ended with code {code}")
        written = {path.stem: path for path in audio_files(enhanced)}

        def collect(key: str, length: int, gain: float) -> Array:
            """`gain` kept the input from clipping, and is undone."""
            if safe_name(key) not in written:
                raise UserError(f"the front-end `{command}` wrote nothing for {safe_name(key)}.wav")
            samples = read(written[safe_name(key)])
            if abs(len(samples) - length) > LENGTH_TOLERANCE:
                raise UserError(
                    f"the front-end `{command}` made {key} last {len(samples) / RATE:.2f} s, not {length / RATE:.2f} s"
                )
            return np.pad(samples[:length] / np.float32(gain), (0, max(length - len(samples), 0)))

        for speaker_lengths in lengths:
            yield {key: collect(key, *each) for key, each in speaker_lengths.items()}
