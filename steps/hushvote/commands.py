"""Users' commands: running them, and probing them to tell whether they still give what they gave."""

import array
import contextlib
import hashlib
import os
import random
import shlex
import signal
import subprocess
import tempfile
import wave
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hushvote.errors import UserError
from hushvote.files import visible_files
from hushvote.paths import cache
from hushvote.values import NOTE

PROBE_SECONDS, PROBE_NOISE = 3, 0.03  # the latter against the sample's peak


class Signature(NamedTuple):
    exact: str
    rough: str  # what stays the same even if the command draws random numbers


class Probe(ABC):
    """A value in a job that counts by what a command gives now."""

    @abstractmethod
    def signature(self) -> Signature: ...


def _digest(content: bytes) -> str:
    samples = content[content.find(b"data") :] if content.startswith(b"RIFF") else content  # headers hold the date
    return hashlib.sha256(samples).hexdigest()[:32]


def files_named_in(command: str, folder: str) -> Iterator[Path]:
    with contextlib.suppress(ValueError):  # odd quoting
        for word in shlex.split(command):
            if os.path.isfile(path := Path(folder, os.path.expanduser(word))):  # noqa: PTH111, PTH113 - any word will do
                yield path


def run_piped(command: str, folder: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, capture_output=True, input=b"")


@dataclass(frozen=True)
class PipeProbe(Probe):
    """A command of wav.scp."""

    command: str
    folder: str

    def signature(self) -> Signature:
        output = run_piped(self.command, self.folder).stdout
        return Signature(_digest(output), str(len(output)))


@dataclass(frozen=True)
class Command:
    """A front-end's or a recogniser's command, which takes a folder of WAV files and a place for its output."""

    text: str
    files: tuple[Path, ...]  # that it names, or that the user has listed for it
    folder: str = field(metadata=NOTE)  # where it runs

    @property
    def _mark(self) -> Path:
        return cache() / "own-commands" / hashlib.sha256(os.fsencode(f"{self.folder}\0{self.text}")).hexdigest()

    @property
    def is_own(self) -> bool:
        """Whether this user has given it to a run. One that only stands in a folder may be anybody's."""
        return self._mark.exists()

    def mark_as_own(self) -> None:
        with contextlib.suppress(OSError):  # a cache that cannot be written
            self._mark.parent.mkdir(parents=True, exist_ok=True)
            self._mark.touch()

    def arguments(self, sound: Path, output: Path) -> list[str]:
        return ["bash", "-c", f'{self.text} "$@"', "command", str(sound), str(output)]

    def run(self, sound: Path, output: Path) -> None:
        if code := subprocess.call(self.arguments(sound, output), cwd=self.folder, stdin=subprocess.DEVNULL):
            raise UserError(f"`{self.text}` ended with code {code}")


def _write_noisy_start(source: str, target: Path) -> None:
    with wave.open(source) as original, wave.open(str(target), "w") as copy:
        samples = array.array("h", original.readframes(PROBE_SECONDS * original.getframerate()))
        chance, level = random.Random(0), PROBE_NOISE * max(map(abs, samples), default=0)
        copy.setparams(original.getparams())
        copy.writeframes(array.array("h", (int(each / 2 + level * (2 * chance.random() - 1)) for each in samples)))


@dataclass(frozen=True)
class CommandProbe(Probe):
    """A `Command` on the start of one utterance, with some noise."""

    command: Command
    utterance: str  # a WAV file in the work directory
    output_is_folder: bool

    def signature(self) -> Signature:
        if not Path(self.utterance).exists():  # then nothing has been made from it either
            return Signature("", "")
        with tempfile.TemporaryDirectory() as scratch:
            sound, results = Path(scratch, "in"), Path(scratch, "out")
            sound.mkdir()
            results.mkdir()
            _write_noisy_start(self.utterance, sound / "sample.wav")
            arguments = self.command.arguments(sound, results if self.output_is_folder else results / "words")
            quiet = subprocess.DEVNULL
            process = subprocess.Popen(
                arguments, cwd=self.command.folder, stdin=quiet, stdout=quiet, stderr=quiet, process_group=0
            )
            try:
                process.wait()
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            outputs = [path.read_bytes().replace(os.fsencode(scratch), b"") for path in visible_files(results)]
        return Signature(" ".join(map(_digest, outputs)), "")
