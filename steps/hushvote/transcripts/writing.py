"""Writing a transcript in the format that its file's name stands for."""

import json
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import plain_name, write_text
from hushvote.transcripts.ctm import ctm_lines
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.reading import FOREIGN_SUFFIXES, FORMATS
from hushvote.transcripts.subtitles import subtitle_text
from hushvote.transcripts.whisper import as_record

WRITTEN = (".ctm", ".trn", ".srt", ".vtt", ".json", ".jsonl")


def check_output(path: Path, *, timed: bool = True, recordings: int = 1) -> None:
    """Refuse a name whose format cannot hold such a transcript."""
    suffix = plain_name(path).suffix.lower()
    if suffix not in WRITTEN and (suffix in FORMATS or suffix in FOREIGN_SUFFIXES):
        raise UserError(f"{path}: {suffix} files are not written; end the name in .txt, {', '.join(WRITTEN)}")
    if suffix in (".ctm", ".srt", ".vtt") and not timed:
        kind = suffix[1:].upper()
        raise UserError(f"{path}: a {kind} needs times, and an input has none; end the name in .txt for Kaldi text")
    if suffix in (".srt", ".vtt") and recordings > 1:
        raise UserError(f"{path}: subtitles are of one recording, and there are {recordings}; end it in .json or .ctm")


def write_hypotheses(path: Path | str, hypotheses: Hypotheses, *, prefer_text: bool = False) -> None:
    """Under a name that stands for no format: a CTM if the words have times, unless `prefer_text`; else Kaldi text."""
    path, keys = Path(path), list(hypotheses.spans)
    check_output(path, timed=hypotheses.timed, recordings=len(keys))
    suffix = plain_name(path).suffix.lower()
    ids = {key: "_".join(key.split()) for key in keys}
    if suffix in (".srt", ".vtt"):
        lines = [subtitle_text(hypotheses.words_of(keys[0]) if keys else [], suffix[1:]).rstrip("\n")]
    elif suffix in (".json", ".jsonl"):
        records = [as_record(ids[key], hypotheses.words_of(key)) for key in keys]
        values = records if suffix == ".jsonl" or len(records) == 1 else [records]
        lines = [json.dumps(value, ensure_ascii=False) for value in values]
    elif suffix == ".trn":
        lines = [" ".join([*words, f"({ids[key]})"]) for key, words in hypotheses.text.items()]
    elif suffix == ".ctm" or (hypotheses.timed and not prefer_text):
        lines = list(ctm_lines(hypotheses))
    else:
        lines = [" ".join([ids[key], *words]) for key, words in hypotheses.text.items()]
    write_text(path, "".join(f"{line}\n" for line in lines))
