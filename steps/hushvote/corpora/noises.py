"""A folder of noise: each audio file, or each subfolder of clips, is one noise."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from hushvote.audio.source import audio_files
from hushvote.corpora.corpus import CLEAN
from hushvote.errors import Problems, UserError

NONE = ("none",)  # as --noises
GENERATED = ("rumble", "surf", "machinegun")


@dataclass(frozen=True)
class NoiseFiles:
    name: str
    clips: tuple[Path, ...]  # none for a generated noise


def without_further_channels(clips: list[Path]) -> list[Path]:
    """Of simultaneous channels such as DEMAND's ch01 to ch16, the first: else model and test would share sound."""
    recordings: dict[Path, Path] = {}
    for clip in clips:
        is_channel = re.fullmatch(r"(ch|chan|channel)[-_]?\d+", clip.stem, re.IGNORECASE)
        recordings.setdefault(clip.parent if is_channel else clip, clip)
    return list(recordings.values())


def noise_at(path: Path) -> NoiseFiles:
    """One noise: a file, or a folder of clips."""
    clips = without_further_channels(audio_files(path)) if path.is_dir() else [path]
    if not clips:
        raise UserError(f"{path}: no audio files in it")
    return NoiseFiles(path.stem, tuple(clips))


def find_noises(folder: Path, wanted: tuple[str, ...], problems: Problems) -> list[NoiseFiles]:
    """The noises that `wanted` names, in its order, or else all of them."""
    entries: dict[Path, list[Path]] = {}
    for clip in without_further_channels(audio_files(folder)):
        entries.setdefault(folder / clip.relative_to(folder).parts[0], []).append(clip)
    if not entries:
        problems.append(f"{folder}: no audio files in it" if folder.is_dir() else f"{folder}: no such folder")
        return []

    found: dict[str, Path] = {}
    for entry in entries:
        name = unicodedata.normalize("NFC", entry.name if entry.is_dir() else entry.stem)
        if wanted and name not in wanted:
            continue
        if name.lower() == CLEAN:
            problems.append(f"{entry}: a noise cannot be called {CLEAN}, which is the condition without noise")
        elif not name.isprintable():
            problems.append(f"{entry!a}: the name holds characters that cannot be printed; rename it")
        elif name in found:
            problems.append(f"{found[name]} and {entry} would both be the noise {name}; rename one")
        found[name] = entry
    return choose([NoiseFiles(name, tuple(entries[entry])) for name, entry in found.items()], wanted, folder, problems)


def choose(noises: list[NoiseFiles], wanted: tuple[str, ...], where: object, problems: Problems) -> list[NoiseFiles]:
    by_name = {noise.name: noise for noise in noises}
    problems += [f"no noise called {name} in {where}" for name in wanted if name not in by_name]
    return [by_name[name] for name in wanted or by_name if name in by_name]
