"""Where a recording comes from. This is plain data, so that a run can be planned without opening any audio."""

from dataclasses import dataclass
from pathlib import Path

from hushvote.files import visible_files

RATE = 16000
SUFFIXES = frozenset(
    {".wav", ".wave", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".sph", ".aif", ".aiff", ".au", ".caf", ".w64", ".mat"}
    # These cannot be read, but a message that says so is better than passing them over.
    | {".m4a", ".aac", ".wma"}
)


@dataclass(frozen=True)
class Source:
    """A file, or the output of a shell command that runs in the folder `path`."""

    path: str
    command: str = ""
    headerless: bool = False  # big-endian 16-bit PCM at 16 kHz, as in Aurora4
    start: float = 0.0
    end: float | None = None
    speed: float = 1.0  # playing faster or slower makes several speakers of one voice

    def __str__(self) -> str:
        return f"`{self.command}`" if self.command else self.path


def audio_files(folder: Path) -> list[Path]:
    """The recordings below a folder. Of `x.WAV` and its converted copy `x.WAV.wav`, only the first."""
    files = [path for path in visible_files(folder) if path.suffix.lower() in SUFFIXES]
    known = set(files)
    return [path for path in files if path.with_suffix("") not in known]
