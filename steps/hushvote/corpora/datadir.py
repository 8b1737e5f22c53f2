"""Kaldi data directories: wav.scp, text, utt2spk and optional segments."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hushvote.audio.source import Source
from hushvote.corpora.corpus import Corpus, Utterance, transcript
from hushvote.errors import Problems
from hushvote.files import read_lines, write_lines

Table = dict[str, tuple[str, str]]  # id: the rest of its line, and the line's place


def read_table(path: Path, problems: Problems) -> Table:
    table: Table = {}
    with problems.collect():
        for place, line in read_lines(path):
            key, *rest = line.split(maxsplit=1)
            if key in table:
                problems.append(f"{place}: the id {key} is already used at {table[key][1]}")
            table.setdefault(key, ("".join(rest), place))
    return table


def read_fields(path: Path) -> dict[str, list[str]]:
    """A table that the recipe wrote, such as text or spk2utt."""
    return {key: fields for key, *fields in (line.split() for _, line in read_lines(path))}


def _source(entry: str, folder: Path) -> Source:
    if entry.endswith("|"):
        return Source(str(Path.cwd()), command=entry[:-1].strip())
    if len(entry) > 1 and entry[0] == entry[-1] and entry[0] in "'\"":
        entry = entry[1:-1]
    # Kaldi takes paths from where it is run, which is usually the folder above data/.
    candidates = [base / entry for base in (Path.cwd(), folder, folder.parent, folder.parent.parent)]
    return Source(str(next((path for path in candidates if path.is_file()), candidates[0])))


def _segments(table: Table, recordings: dict[str, Source], problems: Problems) -> dict[str, Source]:
    sources = {}
    for key, (entry, place) in table.items():
        try:
            recording, first, last = entry.split()
            start, end = float(first), float(last)
        except ValueError:
            problems.append(f"{place}: expected `utterance recording start end`, with times such as 1.25")
            continue
        if recording not in recordings:
            problems.append(f"{place}: the recording {recording} is not in wav.scp")
        elif not (0 <= start < math.inf and (end > start or end == -1)):
            problems.append(f"{place}: the segment from {first} to {last} has no length")
        else:
            sources[key] = replace(recordings[recording], start=start, end=None if end == -1 else end)
    return sources


def read_data_dir(folder: Path, problems: Problems, *, need_text: bool = True) -> list[Utterance]:
    """The utterances in order of id. Without `need_text`, text and utt2spk may be absent."""
    folder = folder.absolute()
    audio = read_table(folder / "wav.scp", problems)
    sources = {key: _source(entry, folder) for key, (entry, _) in audio.items()}
    if (folder / "segments").exists():
        audio = read_table(folder / "segments", problems)
        sources = _segments(audio, sources, problems)

    tables = {}
    for name in ("text", "utt2spk"):
        tables[name] = read_table(folder / name, problems) if need_text or (folder / name).exists() else {}
        if (folder / name).exists() and audio:
            problems += [f"{at}: {key} has no audio" for key, (_, at) in tables[name].items() if key not in audio]
            problems += [f"{at}: {key} is not in {name}" for key, (_, at) in audio.items() if key not in tables[name]]
    problems += [
        f"{at}: expected `utterance speaker`" for entry, at in tables["utt2spk"].values() if len(entry.split()) != 1
    ]

    utterances = []
    for key, source in sorted(sources.items()):
        text, place = tables["text"].get(key, ("", audio[key][1]))
        if not source.command and not Path(source.path).is_file():
            problems.append(f"{audio[key][1]}: no such audio file: {source.path}")
        else:
            utterances.append(Utterance(key, tables["utt2spk"].get(key, (key,))[0], transcript(text), source, place))
    return utterances


def read_sound_data_dir(folder: Path, *, need_text: bool = True) -> list[Utterance]:
    """The same, for callers that stop at any problem."""
    problems = Problems()
    utterances = read_data_dir(folder, problems, need_text=need_text)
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


def matches(root: Path) -> bool:
    return any((root / name / "wav.scp").exists() for name in ("train", "dev", "test"))


def read(root: Path, problems: Problems) -> Corpus:
    """A folder of the data directories train, dev and test."""
    sets = {name: read_data_dir(root / name, problems) for name in ("train", "dev", "test")}
    return Corpus(root.name, sets)
