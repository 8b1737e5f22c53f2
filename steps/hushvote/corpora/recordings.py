"""One set of utterances in the forms that people have: a data directory, a manifest, or sound beside its text."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hushvote.audio.source import Source, audio_files
from hushvote.corpora.corpus import Utterance, transcript
from hushvote.corpora.datadir import find_file, read_data_dir
from hushvote.errors import Problems, UserError
from hushvote.files import is_visible, plain_name, read_text
from hushvote.transcripts import manifests
from hushvote.transcripts.manifests import Row
from hushvote.transcripts.words import after_its_id

MANIFEST_SUFFIXES = (".jsonl", ".json", ".csv", ".tsv")
TEXT_SUFFIXES = (".txt", ".lab", ".TXT", ".LAB")


def is_manifest(path: Path) -> bool:
    return plain_name(path).suffix.lower() in MANIFEST_SUFFIXES and is_visible(path.name) and path.is_file()


def _rows(path: Path) -> list[Row]:
    is_json = plain_name(path).suffix.lower().startswith(".json")
    return (manifests.json_rows if is_json else manifests.table_rows)(read_text(path), str(path))


def _file(name: str, manifest: Path) -> Source:
    in_clips = manifest.parent / "clips" / name  # as Common Voice has them
    beside = (path for path in (manifest.parent / name, in_clips) if path.name and path.is_file())
    return Source(str(next(beside, None) or find_file(name, manifest.parent)))


def _lhotse_source(row: Row, recording: Any, manifest: Path) -> Source:
    channel = row.cells.get("channel", 0)
    channel = channel[0] if isinstance(channel, list) and channel else channel
    try:
        stored = next(each for each in recording["sources"] if channel in each["channels"])
        source = (
            Source(str(Path.cwd()), command=str(stored["source"]))
            if stored["type"] == "command"
            else _file(str(stored["source"]), manifest)
        )
        return replace(source, channel=stored["channels"].index(channel))
    except KeyError, TypeError, StopIteration, AttributeError:
        raise UserError(f"{row.place}: its recording, with a source for its channel, is not in the manifests") from None


def _source(row: Row, manifest: Path, recordings: dict[str | None, Any]) -> Source:
    cut = Row(row.place, row.cells["cut"] if isinstance(row.cells.get("cut"), dict) else {})
    if cut.cells or ("recording_id" in row.cells and not row.get(manifests.AUDIO)):
        source = _lhotse_source(row, cut.cells.get("recording") or recordings.get(row.get(["recording_id"])), manifest)
    elif name := row.get(manifests.AUDIO):
        source = _file(name, manifest)
    else:
        raise UserError(f"{row.place}: names no sound under {', '.join(manifests.AUDIO[:3])} or the like")
    if not source.command and not Path(source.path).is_file():
        raise UserError(f"{row.place}: no such audio file: {source.path}")
    # A duration alone is only a remark on the whole file.
    if (start := row.seconds("offset") if "offset" in row.cells else row.seconds("start")) is None:
        return source
    start, duration = start + (cut.seconds("start") or 0), row.seconds("duration")
    return replace(source, start=start, end=start + duration if duration else row.seconds("end"))


def read_manifest(path: Path, problems: Problems) -> list[Utterance]:
    """NeMo's, lhotse's, Common Voice's, or any table with a column for the sound and one for the text."""
    rows, utterances = manifests.without_cuts(_rows(path)), []
    sibling = path.with_name(path.name.replace("supervisions", "recordings"))
    recordings = {row.get(["id"]): row.cells for row in _rows(sibling)} if sibling != path and sibling.exists() else {}
    for row, key in zip(rows, manifests.ids_of_rows(rows)):
        with problems.collect():
            if (text := row.get(manifests.REFERENCE + manifests.TEXT)) is None:
                raise UserError(f"{row.place}: has no words under {', '.join(manifests.TEXT[:3])} or the like")
            speaker = "_".join((row.get(manifests.SPEAKER) or key).split())
            utterances.append(Utterance(key, speaker, transcript(text), _source(row, path, recordings), row.place))
    return utterances


def _beside_their_text(files: Sequence[Path], folder: Path, problems: Problems) -> list[Utterance]:
    """Each subfolder is a speaker, if there are several."""
    names = [file.relative_to(folder) for file in files]
    has_speakers, utterances = len({name.parent for name in names}) > 1, []
    top = len({name.parts[0] for name in names}) > 1  # else one folder such as wav/ holds the speakers' folders
    for file, name, key in zip(files, names, manifests.ids_of_files(list(map(str, names)))):
        candidates = (path for suffix in TEXT_SUFFIXES for path in (file.with_suffix(suffix), Path(f"{file}{suffix}")))
        if not (text := next(filter(Path.is_file, candidates), None)):
            problems.append(f"{file}: has no {file.with_suffix('.txt').name} or .lab beside it")
            continue
        folders = name.parent.parts[0 if top else 1 :]
        speaker = "_".join(folders[0].split()) if has_speakers and folders else key
        with problems.collect():
            words = transcript(after_its_id(read_text(text), file.stem))
            utterances.append(Utterance(key, speaker, words, Source(str(file)), str(text)))
    return utterances


def read_set(path: Path, problems: Problems) -> list[Utterance]:
    if not path.is_dir():
        return read_manifest(path, problems)
    if (path / "wav.scp").exists():
        return read_data_dir(path, problems)
    files = audio_files(path)
    listed = [each for each in sorted(path.iterdir()) if is_manifest(each) and "recordings" not in each.name]
    if len(listed) == 1 and not any(file.with_suffix(suffix).exists() for file in files for suffix in TEXT_SUFFIXES):
        return read_manifest(listed[0], problems)
    if not files:
        raise UserError(f"{path}: holds no sound, no wav.scp and no single manifest")
    return _beside_their_text(files, path, problems)
