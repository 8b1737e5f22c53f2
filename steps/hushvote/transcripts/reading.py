"""Reading a transcript in any format: by its name where that tells, and else by its first lines."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hushvote.audio.source import SUFFIXES as SOUND_SUFFIXES
from hushvote.errors import UserError
from hushvote.files import numbered_lines, plain_name, read_text, visible_files
from hushvote.transcripts import ctm, manifests, nist, subtitles, whisper
from hushvote.transcripts.hypotheses import Hypotheses, joined
from hushvote.transcripts.words import after_its_id, composed

# In a folder that has several files for a recording, the earlier suffix is preferred.
FORMATS = {
    ".ctm": "ctm",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".stm": "stm",
    ".srt": "subtitles",
    ".vtt": "subtitles",
    ".tsv": "table",
    ".csv": "table",
    ".trn": "trn",
}
PLAIN_SUFFIXES = (".txt", ".lab")
FOREIGN_SUFFIXES = SOUND_SUFFIXES | set(
    ".ass .cha .doc .docx .eaf .htm .html .lrc .mlf .odt .pdf .rtf .rttm .sbv .ssa .textgrid .trs .ttml .xls "  # noqa: SIM905
    ".xlsx .xml .yaml .yml .zip .zst".split()
)
FOREIGN_LINES = {
    "an HTK label file": r"#!MLF!#|\d{5,}\s+\d{5,}\s+\S+$",
    "a Praat TextGrid": r'File type = "ooTextFile"',
    "XML or HTML": r"<\?xml|<!DOCTYPE|<html",
    "RTF": r"\{\\rtf",
    "SubStation subtitles": r"\[Script Info\]",
    "RTTM": r"(SPEAKER|LEXEME|SPKR-INFO)\s.*<NA>",
    "what Whisper prints, not what it saves": r"\[[\d:.]+ --> ",
    "text with times but no ids": r"\[?\d+:\d\d|\d+\.\d+\s+\d+\.\d+\s",
}
READABLE = "Kaldi text, CTM, trn, STM, SRT, VTT, JSON, JSONL, CSV or TSV"
NIST_COMMENT = re.compile(r"(?m)^[ \t]*;;.*")
LINES_LOOKED_AT = 20


def _format_by_content(text: str, name: str) -> str:
    lines = [line for _, line in itertools.islice(numbered_lines(NIST_COMMENT.sub("", text), name), LINES_LOOKED_AT)]
    if not lines:
        return "text"
    if lines[0].startswith("WEBVTT") or any(map(subtitles.TIMING.match, lines)):
        return "subtitles"
    if re.match(r'\{\s*("|$)|\[\s*(\{|$)', lines[0]):
        return "json"
    if manifests.find_header(text):
        return "table"
    for kind, pattern in FOREIGN_LINES.items():
        if re.match(pattern, lines[0]):
            raise UserError(f"{name}: looks like {kind}, which is not read; give {READABLE}")
    for kind, line_pattern, share in (("ctm", ctm.LINE, 0.5), ("trn", nist.TRN_LINE, 0.8), ("stm", nist.STM_LINE, 0.8)):
        if sum(bool(line_pattern.match(line)) for line in lines) >= share * len(lines):
            return kind
    return "text"


def _parse_kaldi_text(text: str, name: str) -> Hypotheses:
    utterances: dict[str, str] = {}
    for place, line in numbered_lines(NIST_COMMENT.sub("", text), name):
        key, *words = line.split(maxsplit=1)
        if key in utterances:
            raise UserError(f"{place}: the id {key} is used twice; each line of Kaldi text is an id, then its words")
        utterances[key] = "".join(words)
    return Hypotheses.from_text(utterances, name)


def _from_rows(rows: Sequence[manifests.Row], key: str, name: str, columns: Sequence[str]) -> Hypotheses:
    if len(rows) == 1 and not rows[0].get(manifests.ID + manifests.AUDIO):
        if (segments := whisper.segments_in(rows[0])) is not None:
            return whisper.from_segments(segments, key, name)
        if (words := rows[0].get(columns)) is not None:
            return replace(Hypotheses.from_text({key: words}, name), has_own_ids=False)
        if all(isinstance(value, str) for value in rows[0].cells.values()):
            raise UserError(f'{name}: expected objects such as {{"id": ..., "text": ...}}, one for each utterance')
    rows = manifests.without_cuts(rows)
    parts, speakers = [], {}
    for row, own_key in zip(rows, manifests.ids_of_rows(rows)):
        if (segments := whisper.segments_in(row)) is not None:
            parts.append(whisper.from_segments(segments, own_key, name))
        elif (words := row.get(columns)) is not None:
            parts.append(Hypotheses.from_text({own_key: words}, name))
        else:
            raise UserError(f"{row.place}: has no words under {', '.join(manifests.TEXT[:3])} or the like")
        if speaker := row.get(manifests.SPEAKER):
            speakers[own_key] = speaker
    return replace(joined(parts, name), speakers=speakers)


def _read_file(path: Path, key: str, is_reference: bool, *, alone: bool) -> Hypotheses:
    """`key` is the id if the format has none. Unless the file is `alone`, plain text has none either."""
    name, suffix = str(path), plain_name(path).suffix.lower()
    if suffix in FOREIGN_SUFFIXES:
        raise UserError(f"{path}: {suffix} files are not read as transcripts; give {READABLE}")
    text = composed(read_text(path))
    # NeMo writes its hypothesis beside the reference, in the same row.
    columns = (manifests.REFERENCE if is_reference else manifests.PREDICTION) + manifests.TEXT + manifests.PREDICTION
    match FORMATS.get(suffix) or _format_by_content(text, name):
        case "ctm":
            return ctm.parse_ctm(NIST_COMMENT.sub("", text), name)
        case "stm" if alone or suffix in FORMATS:
            return nist.parse_stm(NIST_COMMENT.sub("", text), name)
        case "trn" if alone or suffix in FORMATS:
            return nist.parse_trn(NIST_COMMENT.sub("", text), name)
        case "subtitles":
            return subtitles.parse_subtitles(text, name, key)
        case "json":
            return _from_rows(manifests.json_rows(text, name), key, name, columns)
        case "table":
            rows = manifests.table_rows(text, name)
            if not rows or rows[0].cells.keys().isdisjoint(manifests.ID + manifests.AUDIO):
                return whisper.from_table(rows, key, name)
            return _from_rows(rows, key, name, columns)
    if alone or path.name.endswith(".trans.txt"):  # LibriSpeech's
        return _parse_kaldi_text(text, name)
    return replace(Hypotheses.from_text({key: after_its_id(text, key).split()}, name), has_own_ids=False)


def _recording_name(path: Path) -> Path:
    """`talk.wav.srt.gz` is of the recording `talk`. The result has one suffix, which does not count."""
    name = plain_name(path)
    return name.with_suffix("") if Path(name.stem).suffix.lower() in SOUND_SUFFIXES else name


def _read_folder(folder: Path, is_reference: bool) -> Hypotheses:
    if (folder / "text").is_file():  # a Kaldi data directory
        return read_hypotheses(folder / "text")
    suffixes = [*FORMATS, *PLAIN_SUFFIXES]
    files = [
        path
        for path in visible_files(folder)
        if plain_name(path).suffix.lower() in suffixes and path.stem.upper() != "README"
    ]
    if not files:
        raise UserError(f"{folder}: no transcripts in it; give a file for each recording, such as talk.txt or talk.srt")
    files.sort(key=lambda path: suffixes.index(plain_name(path).suffix.lower()))
    parts: dict[str, Hypotheses] = {}
    for path, key in zip(files, manifests.ids_of_files([str(_recording_name(path)) for path in files])):
        part = _read_file(path, key, is_reference, alone=False)
        if "".join(parts.setdefault(key, part).words) != "".join(part.words):
            raise UserError(f"{parts[key].name} and {path} give different words for {key}; keep one")
    return joined((parts[key] for key in sorted(parts)), str(folder))


def read_hypotheses(path: Path | str, *, is_reference: bool = False) -> Hypotheses:
    """A transcript file, or a folder with a file for each recording."""
    path = Path(path)
    if path.is_dir():
        return _read_folder(path, is_reference)
    (key,) = manifests.ids_of_files([_recording_name(path).name])
    return _read_file(path, key, is_reference, alone=True)
