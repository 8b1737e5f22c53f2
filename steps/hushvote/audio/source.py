"""Where a recording comes from. This is plain data, so that a run can be planned without opening any audio."""

import functools
from dataclasses import dataclass
from pathlib import Path

from hushvote.commands import run_piped
from hushvote.errors import UserError
from hushvote.files import visible_files

RATE = 16000
SUFFIXES = frozenset(
    """.wav .wave .bwf .rf64 .w64 .flac .ogg .oga .opus .spx .mp3 .mp2 .mpga .m4a .m4b .aac .ac3 .wma .amr .gsm .wv .ape
    .aif .aifc .aiff .au .snd .caf .voc .sph .nist .shn .mat .mka .weba
    .webm .mp4 .m4v .mov .mkv .avi .wmv .flv .3gp .3gpp .mpg .mpeg .mts .ogv""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Source:
    """A file, or the output of a shell command that runs in the folder `path`."""

    path: str
    command: str = ""
    offset: int | None = None  # of a WAV file inside a Kaldi archive
    headerless: bool = False  # big-endian 16-bit PCM at 16 kHz, as in Aurora4
    channel: int | None = None  # None for all
    start: float = 0.0
    end: float | None = None
    speed: float = 1.0  # playing faster or slower makes several speakers of one voice

    def __str__(self) -> str:
        return f"`{self.command}`" if self.command else self.path


@functools.lru_cache(maxsize=1)  # a source is opened more than once in a row
def output_of(command: str, folder: str) -> bytes:
    done = run_piped(command, folder)
    if done.returncode:
        raise UserError(f"`{command}` ended with code {done.returncode}: {done.stderr.decode(errors='replace')[-300:]}")
    return done.stdout


def audio_files(folder: Path) -> list[Path]:
    """The recordings below a folder. Of `x.WAV` and its converted copy `x.WAV.wav`, only the first."""
    files = [path for path in visible_files(folder) if path.suffix.lower() in SUFFIXES]
    copies = {path.with_name(f"{path.name}.wav") for path in files if path.suffix == ".WAV"}
    return [path for path in files if path not in copies]
