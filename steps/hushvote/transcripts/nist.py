"""NIST's trn and STM, with their alternatives `{ a / b / @ }` and optional words `(uh)`."""

import math
import re
from dataclasses import replace

from hushvote.errors import UserError
from hushvote.files import numbered_lines
from hushvote.transcripts.ctm import NO_WORD, utterance_ids
from hushvote.transcripts.hypotheses import Either, Hypotheses, Segment, Token, Word
from hushvote.transcripts.words import split_trailing_id

TRN_LINE = re.compile(r"(?:.*\s)?\(\s*[^\s()]+\s*\)$")
STM_LINE = re.compile(r"\S+\s+\S+\s+\S+(\s+\d+([.,]\d*)?){2}(\s|$)")
IGNORED = re.compile("IGNORE_?TIME_?SEGMENT_?IN_?SCORING", re.IGNORECASE)
DEEPEST = 20  # alternatives within alternatives


def _tokens(text: str, place: str) -> list[Token]:
    stack: list[list[list[Token]]] = [[[]]]  # for each open brace, its options so far
    for piece in re.sub("[{}]", r" \g<0> ", text).split():
        for word in re.split("(/)", piece) if len(stack) > 1 else [piece]:
            if word == "{" and len(stack) <= DEEPEST:
                stack.append([[]])
            elif word == "/" and len(stack) > 1:
                stack[-1].append([])
            elif word == "}" and len(stack) > 1:
                options = stack.pop()
                stack[-1][-1].append(Either(options))
            elif word in ("{", "}"):
                raise UserError(f"{place}: a {word} is out of place; alternatives are written {{ this / that }}")
            elif re.fullmatch(r"\(.+\)", word):
                stack[-1][-1].append(Either([[Word(word[1:-1])], []], is_optional_word=True))
            elif word and word not in NO_WORD:
                stack[-1][-1].append(Word(word))
    if len(stack) > 1:
        raise UserError(f"{place}: a {{ is not closed")
    return stack[0][0]


def parse_trn(text: str, name: str) -> Hypotheses:
    segments: dict[str, list[Segment]] = {}
    for place, line in numbered_lines(text, name):
        if not (parsed := split_trailing_id(line)):
            raise UserError(f"{place}: expected the words, then the id in parentheses")
        key, words = parsed
        if key in segments:
            raise UserError(f"{place}: the id {key} is used twice")
        segments[key] = [Segment(_tokens(words, place))]
    return Hypotheses.of_segments(segments, name)


def parse_stm(text: str, name: str) -> Hypotheses:
    recordings, channels, found = [], [], []
    for place, line in numbered_lines(text, name):
        try:
            recording, channel, speaker, start, end, *words = line.split()
            if not 0 <= float(start) <= float(end) < math.inf:
                raise ValueError
        except ValueError:
            expected = "`recording channel speaker start end words`, with times such as 1.25"
            raise UserError(f"{place}: expected {expected}") from None
        said = re.sub(r"^<\S*>(?!\S)", "", " ".join(words))  # without the segment's labels
        recordings.append(recording)
        channels.append(channel)
        found.append(Segment(None if IGNORED.search(said) else _tokens(said, place), float(start), float(end), speaker))
    keys = utterance_ids(recordings, channels)
    segments: dict[str, list[Segment]] = {key: [] for key in sorted(keys)}
    for key, segment in sorted(zip(keys, found), key=lambda pair: (pair[1].start, pair[1].end)):
        segments[key].append(segment)
    return replace(Hypotheses.of_segments(segments, name), channels=dict(zip(keys, channels)))
