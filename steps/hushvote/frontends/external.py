"""A user's own front-end: a command that takes a folder of WAV files and a folder to write them to."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

lazy import numpy as np

from hushvote.audio.source import RATE, audio_files
from hushvote.commands import Command, CommandProbe
from hushvote.errors import UserError
from hushvote.files import safe_name
from hushvote.frontends.denoiser import Denoiser, Speaker
lazy from hushvote.arrays import Array
lazy from hushvote.audio.level import headroom
lazy from hushvote.audio.reading import read
lazy from hushvote.audio.writing import write
lazy from hushvote.frontends.models import Models

LENGTH_TOLERANCE = RATE // 4


@dataclass(frozen=True, kw_only=True)
class External(Denoiser):
    method = "command"
    about = "your own front-end"
    work = 0.05
    command: Command
    probe: CommandProbe | None = None

    def _result(self, path: Path | None, key: str, length: int) -> Array:
        if not path:
            raise UserError(f"the front-end `{self.command.text}` wrote nothing for {safe_name(key)}.wav")
        samples = read(path)
        if abs(len(samples) - length) > LENGTH_TOLERANCE:
            seconds = f"{len(samples) / RATE:.2f} s, not {length / RATE:.2f} s"
            raise UserError(f"the front-end `{self.command.text}` made {key} last {seconds}")
        return np.pad(samples[:length], (0, max(length - len(samples), 0)))

    @classmethod
    def versions(
        cls, speakers: Iterable[Speaker], variants: Sequence[Self], models: Models | None, scratch: Path | None
    ) -> Iterator[list[Speaker]]:
        """The command runs once, on all the speakers' utterances. No path tells it their condition."""
        own = variants[0]
        with tempfile.TemporaryDirectory(dir=scratch and scratch.absolute()) as temporary:
            noisy, enhanced = Path(temporary, "in"), Path(temporary, "out")
            noisy.mkdir()
            enhanced.mkdir()
            given = []  # each utterance's length, and the gain that kept it from clipping
            for speaker in speakers:
                given.append({key: (len(samples), float(headroom(samples))) for key, samples in speaker.items()})
                for key, samples in speaker.items():
                    write(noisy / f"{safe_name(key)}.wav", samples)
            own.command.run(noisy, enhanced)
            written = {path.stem: path for path in audio_files(enhanced)}
            for each in given:
                results = {
                    key: own._result(written.get(safe_name(key)), key, length) / gain
                    for key, (length, gain) in each.items()
                }
                yield [results] * len(variants)
