"""Kaldi data directories: wav.scp, text, utt2spk and optional segments."""

import math
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hushvote.audio.source import Source
from hushvote.corpora.corpus import Utterance, transcript
from hushvote.errors import Problems
from hushvote.files import read_lines, write_lines
from hushvote.transcripts.words import composed

Table = dict[str, tuple[str, str]]  # id: the rest of its line, and the line's place


def read_table(path: Path, problems: Problems) -> Table:
    table: Table = {}
    with problems.collect():
        for place, line in read_lines(path):
            key, *rest = line.split(maxsplit=1)
            key = composed(key)
            if key in table:
                problems.append(f"{place}: the id {key} is already used at {table[key][1]}")
            table.setdefault(key, ("".join(rest), place))
    return table


def read_speakers(path: Path, problems: Problems) -> Table:
    table = read_table(path, problems)
    problems += [f"{at}: expected `utterance speaker`" for entry, at in table.values() if len(entry.split()) != 1]
    return {key: (composed(speaker), place) for key, (speaker, place) in table.items()}


def read_fields(path: Path) -> dict[str, list[str]]:
    """A table that the recipe wrote, such as text or spk2utt."""
    return {key: fields for key, *fields in (line.split() for _, line in read_lines(path))}


def find_file(name: str, folder: Path) -> Path:
    """Kaldi takes paths from where it is run, which is usually the folder above data/."""
    candidates = [base / name for base in (Path.cwd(), folder, folder.parent, folder.parent.parent)]
    return next((path for path in candidates if os.path.isfile(path)), candidates[0])  # noqa: PTH113 - any name will do


def _source(entry: str, folder: Path, channel: int | None) -> Source:
    if entry.endswith("|"):
        return Source(str(Path.cwd()), command=entry[:-1].strip(), channel=channel)
    if len(entry) > 1 and entry[0] == entry[-1] and entry[0] in "'\"":
        entry = entry[1:-1]
    if in_archive := re.fullmatch(r"(.+):([0-9]{1,15})", entry):
        return Source(str(find_file(in_archive[1], folder)), offset=int(in_archive[2]), channel=channel)
    return Source(str(find_file(entry, folder)), channel=channel)


def _segments(
    table: Table, recordings: Table, sources: dict[str, Source], problems: Problems
) -> dict[str, tuple[Source, str]]:
    """Each utterance's source, and the place of its recording."""
    segments = {}
    for key, (entry, place) in table.items():
        try:
            recording, first, last, *rest = composed(entry).split()
            start, end = float(first), float(last)
            (channel,) = map(int, rest or ["0"])
        except ValueError:
            problems.append(f"{place}: expected `utterance recording start end [channel]`, with times such as 1.25")
            continue
        if recording not in sources:
            problems.append(f"{place}: the recording {recording} is not in wav.scp")
        elif not (0 <= start < end < math.inf or (0 <= start < math.inf and end == -1)):
            problems.append(f"{place}: the segment from {first} to {last} has no length")
        else:
            source = replace(sources[recording], start=start, end=None if end == -1 else end)
            segments[key] = (
                replace(source, channel=channel) if rest and channel >= 0 else source,
                recordings[recording][1],
            )
    return segments


def read_data_dir(
    folder: Path, problems: Problems, *, need_text: bool = True, channel: int | None = 0
) -> list[Utterance]:
    """The utterances in order of id. Without `need_text`, text and utt2spk may be absent.

    As in Kaldi, an utterance is its recording's `channel`, unless its segment names another.
    """
    folder = folder.absolute()
    audio = recordings = read_table(folder / "wav.scp", problems)
    whole = {key: _source(entry, folder, channel) for key, (entry, _) in recordings.items()}
    sources = {key: (whole[key], place) for key, (_, place) in recordings.items()}
    if (folder / "segments").exists():
        audio = read_table(folder / "segments", problems)
        sources = _segments(audio, recordings, whole, problems)

    tables = {}
    for name, reader in (("text", read_table), ("utt2spk", read_speakers)):
        tables[name] = reader(folder / name, problems) if need_text or (folder / name).exists() else {}
        if (folder / name).exists() and audio:
            problems += [f"{at}: {key} has no audio" for key, (_, at) in tables[name].items() if key not in audio]
            problems += [f"{at}: {key} is not in {name}" for key, (_, at) in audio.items() if key not in tables[name]]

    utterances = []
    for key, (source, sound_place) in sorted(sources.items()):
        text, place = tables["text"].get(key, ("", audio[key][1]))
        if source.command or os.path.isfile(source.path):  # noqa: PTH113
            speaker = tables["utt2spk"].get(key, (key,))[0]
            utterances.append(Utterance(key, speaker, transcript(text), source, place, sound_place))
        else:
            problems.append(f"{sound_place}: no such audio file: {source.path}")
    return utterances


def read_sound_data_dir(folder: Path, *, need_text: bool = True, channel: int | None = 0) -> list[Utterance]:
    """The same, for callers that stop at any problem."""
    problems = Problems()
    utterances = read_data_dir(folder, problems, need_text=need_text, channel=channel)
    problems.refuse()
    return utterances


def by_speaker(utterances: Iterable[Utterance]) -> dict[str, list[Utterance]]:
    speakers: dict[str, list[Utterance]] = {}
    for utterance in utterances:
        speakers.setdefault(utterance.speaker, []).append(utterance)
    return dict(sorted(speakers.items()))


def write_data_dir(folder: Path, utterances: list[Utterance], audio: dict[str, str]) -> None:
    """Write the tables. `audio` gives each utterance's wav.scp entry."""
    write_lines(folder / "wav.scp", (f"{each.id} {audio[each.id]}" for each in utterances))
    write_lines(folder / "text", (" ".join((each.id, *each.words)) for each in utterances))
    write_lines(folder / "utt2spk", (f"{each.id} {each.speaker}" for each in utterances))
    write_spk2utt(folder, by_speaker(utterances))


def write_spk2utt(folder: Path, speakers: dict[str, list[Utterance]]) -> None:
    lines = (" ".join((name, *(each.id for each in group))) for name, group in speakers.items())
    write_lines(folder / "spk2utt", lines)


def speakers_beside(reference: Path, utt2spk: Path | None) -> dict[str, str] | None:
    """By utterance: those of the file that a user names, or else the reference's own if it is a data directory."""
    if not (utt2spk or (reference / "utt2spk").exists()):
        return None
    problems = Problems()
    speakers = read_speakers(utt2spk or reference / "utt2spk", problems)
    problems.refuse()
    return {key: speaker for key, (speaker, _) in speakers.items()}
