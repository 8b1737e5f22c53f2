"""Whisper's JSON and TSV, and the JSON of its ports: one recording as segments, perhaps with their words."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hushvote.errors import UserError
from hushvote.transcripts.hypotheses import Hypotheses, Word
from hushvote.transcripts.manifests import Row, as_row
from hushvote.transcripts.subtitles import Cue, from_cues, in_cues

LISTS = ("segments", "chunks", "transcription")  # Whisper's, transformers' and whisper.cpp's name


def segments_in(row: Row) -> list[Row] | None:
    for column in LISTS:
        if isinstance(segments := row.cells.get(column), list):
            return [as_row(segment, row.place) for segment in segments]
    return None


def _cue(segment: Row) -> Cue:
    times = segment.cells
    if isinstance(pair := times.get("timestamp"), list):
        times = dict(zip(("start", "end"), pair))
    elif isinstance(offsets := times.get("offsets"), dict):
        in_milliseconds = Row(segment.place, offsets)
        times = {
            ours: (in_milliseconds.seconds(theirs) or 0) / 1000 for ours, theirs in (("start", "from"), ("end", "to"))
        }
    start, end = (Row(segment.place, times).seconds(column) for column in ("start", "end"))
    if start is None or (text := segment.get(["text", "word"])) is None:
        raise UserError(f"{segment.place}: expected each segment to have a start, an end and a text")
    return start, start if end is None else end, text


def _timed_words(segments: Sequence[Row]) -> list[tuple[str, float, float, float]] | None:
    """None unless every word has times of its own."""
    words = []
    for segment in segments:
        if not isinstance(records := segment.cells.get("words"), list) or (not records and _cue(segment)[2]):
            return None
        for word in (as_row(record, segment.place) for record in records):
            if word.get(["start"]) is None:
                return None
            start, end, text = _cue(word)
            scores = (word.seconds(column) for column in ("probability", "score", "confidence"))
            words.append((text, start, end - start, next((each for each in scores if each is not None), math.nan)))
    return words


def from_segments(segments: Sequence[Row], key: str, name: str) -> Hypotheses:
    if (words := _timed_words(segments)) is None:
        return from_cues(map(_cue, segments), key, name)
    return replace(Hypotheses.from_words({key: words}, name), has_own_ids=False)


def from_table(rows: Sequence[Row], key: str, name: str) -> Hypotheses:
    """Whisper's TSV counts milliseconds, in whole numbers. Times with a decimal point are seconds."""
    cues = list(map(_cue, rows))
    unit = 1 if any("." in str(row.get(["start"])) + str(row.get(["end"])) for row in rows) else 1000
    return from_cues(((start / unit, end / unit, text) for start, end, text in cues), key, name)


def as_record(key: str, words: Sequence[Word]) -> dict[str, Any]:
    """A recording in the form of Whisper's JSON, with its id."""

    def entry(word: Word) -> dict[str, Any]:
        times = {"start": round(word.start, 3), "end": round(word.start + word.duration, 3)}
        probability = {"probability": round(word.confidence, 4)} if word.confidence >= 0 else {}
        return {"word": word.text, **times, **probability}

    def segment(entries: list[dict[str, Any]]) -> dict[str, Any]:
        text = " ".join(each["word"] for each in entries)
        return {"start": entries[0]["start"], "end": entries[-1]["end"], "text": text, "words": entries}

    record: dict[str, Any] = {"id": key, "text": " ".join(word.text for word in words)}
    if not any(math.isnan(word.start) for word in words):
        record["segments"] = [segment(list(map(entry, cue))) for cue in in_cues(words)]
    return record
