"""SRT and WebVTT, through pysubs2."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

lazy import pysubs2

from hushvote.errors import UserError
from hushvote.transcripts.hypotheses import Hypotheses, Word, spread_over

Cue = tuple[float, float, str]  # start and end in seconds, and the text
TIMING = re.compile(r"(?m)^[ \t]*(\d+:)?\d+:\d+[.,]\d+[ \t]*-->")
LONGEST_CUE, MOST_LETTERS, PAUSE = 7.0, 84, 0.8  # seconds; two lines of 42; seconds


def from_cues(cues: Iterable[Cue], key: str, name: str) -> Hypotheses:
    in_order = sorted(cues, key=lambda cue: cue[0])
    words = [word for start, end, text in in_order for word in spread_over(text.split(), start, end)]
    return replace(Hypotheses.of({key: words}, name), has_own_ids=False, has_word_times=False)


def _only_cues(vtt: str) -> str:
    """Without the notes, styles and cue names that pysubs2 would take for words."""
    blocks = re.split(r"\n[ \t]*\n", vtt)
    return "\n\n".join(block[timing.start() :] for block in blocks if (timing := TIMING.search(block)))


def parse_subtitles(text: str, name: str, key: str) -> Hypotheses:
    is_vtt = text.lstrip().startswith("WEBVTT")
    text = re.sub(r"<\d[\d:.]*>", "", _only_cues(text)) if is_vtt else text  # words' own times
    events = pysubs2.SSAFile.from_string(text, "vtt" if is_vtt else "srt")
    if len(events) != text.count("-->") or (text.strip() and not events):
        raise UserError(f"{name}: expected subtitles, each after a line such as 00:00:01,000 --> 00:00:02,500")
    return from_cues(
        ((each.start / 1000, each.end / 1000, html.unescape(each.plaintext)) for each in events), key, name
    )


def in_cues(words: Sequence[Word]) -> Iterator[list[Word]]:
    """A subtitle ends at a pause, at the end of a sentence, or when it is full."""
    cue: list[Word] = []
    for word in words:
        if cue:
            is_full = sum(len(each.text) + 1 for each in cue) + len(word.text) > MOST_LETTERS
            is_long = word.start + word.duration - cue[0].start > LONGEST_CUE
            is_break = word.start - cue[-1].start - cue[-1].duration > PAUSE or cue[-1].text.endswith((".", "?", "!"))
            if is_full or is_long or is_break:
                yield cue
                cue = []
        cue.append(word)
    if cue:
        yield cue


def subtitle_text(words: Sequence[Word], kind: str) -> str:
    """`kind` is srt or vtt."""
    subtitles = pysubs2.SSAFile()
    for cue in in_cues(words):
        text = " ".join(word.text for word in cue)
        start, end = round(1000 * cue[0].start), round(1000 * (cue[-1].start + cue[-1].duration))
        subtitles.append(pysubs2.SSAEvent(start, max(end, start + 1), html.escape(text, quote=False)))
    return subtitles.to_string(kind)
