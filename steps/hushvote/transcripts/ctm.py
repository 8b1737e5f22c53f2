"""NIST's CTM: a word on each line, with its times."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from hushvote.arrays import Array
from hushvote.errors import UserError
from hushvote.transcripts.hypotheses import Either, Hypotheses, Segment, Token, Word, first_reading

NO_WORD = frozenset({"@", "<eps>"})  # NIST's and Kaldi's
NO_CONFIDENCE = -1  # as NIST's rover writes it
NOT_GIVEN = frozenset({"NA", "<NA>"})
BEGIN, OR, END = "<ALT_BEGIN>", "<ALT>", "<ALT_END>"
LINE = re.compile(r"\S+\s+\S+((\s+-?\d*[.,]\d+){2}\s+\S+(\s+\S+){0,3}$|\s+\*\s+\*\s+<ALT)")


def utterance_ids(recordings: Sequence[str], channels: Sequence[str]) -> Sequence[str]:
    """A channel is part of the id only where its recording has several."""
    if len(set(channels)) == 1:
        return recordings
    counts = Counter(recording for recording, _ in set(zip(recordings, channels)))
    return [key if counts[key] == 1 else f"{key} {channel}" for key, channel in zip(recordings, channels)]


def _columns(lines: Sequence[str]) -> tuple[list[Sequence[str]], Array]:
    """Recording, channel and word, then the numbers. Raises ValueError if any line is not a CTM line."""
    rows = list(filter(None, map(str.split, lines)))
    if not 5 <= min(map(len, rows)) <= max(map(len, rows)) <= 8:
        raise ValueError
    recordings, channels, starts, durations, words, *rest = itertools.zip_longest(*rows, fillvalue="NA")
    confidences = ["nan" if value in NOT_GIVEN else value for value in (rest[0] if rest else ["NA"] * len(rows))]
    numbers = np.column_stack([np.fromiter(map(float, column), float) for column in (starts, durations, confidences)])
    if not np.isfinite(numbers[:, :2]).all() or np.isinf(numbers[:, 2]).any():
        raise ValueError
    return [recordings, channels, words], numbers


def _checked_columns(lines: Sequence[str], name: str) -> tuple[list[Sequence[str]], Array]:
    try:
        return _columns(lines)
    except ValueError:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    _columns([line])
            except ValueError:
                expected = "`id channel start duration word [confidence]`, with numbers such as 1.25"
                raise UserError(f"{name}:{number}: expected {expected}, not `{line.strip()[:80]}`") from None
        raise


def _tokens(words: Iterable[Word], place: str) -> list[Token]:
    """One utterance's words in order of time, with each block of alternatives as one token."""
    tokens: list[Token] = []
    options: list[list[Word]] = []
    for word in words:
        mark = word.text.upper()
        if mark in (BEGIN, OR, END) and (mark == BEGIN) == bool(options):
            raise UserError(f"{place} has a stray {word.text}")
        if mark in (BEGIN, OR):
            options.append([])
        elif mark == END:
            tokens += [Either(options)] if any(options) else []
            options = []
        elif word.text not in NO_WORD:
            (options[-1] if options else tokens).append(word)
    if options:
        raise UserError(f"{place} has no {END}")

    def start(token: Token) -> float:
        return token.start if isinstance(token, Word) else first_reading(itertools.chain(*token.options))[0].start

    return sorted(tokens, key=start)


def parse_ctm(text: str, name: str) -> Hypotheses:
    if not text.strip():
        return Hypotheses.of({}, name)
    has_alternatives = BEGIN[:4] in text.upper()
    if has_alternatives:
        text = re.sub(r"(?i)\*[ \t]+\*(?=[ \t]+<ALT)", "0 0", text)
    (recordings, channels, words), numbers = _checked_columns(text.split("\n"), name)
    is_marked = numbers[:, 2] == NO_CONFIDENCE
    if not (numbers[~is_marked, 2] < 0).any():  # among log scores, -1 is a score like the others
        numbers[is_marked, 2] = np.nan
    keys = utterance_ids(recordings, channels)
    labels = dict(zip(keys, channels))

    if has_alternatives:
        by_key: dict[str, list[Word]] = {key: [] for key in sorted(labels)}
        for key, word, row in zip(keys, words, numbers.tolist()):
            by_key[key].append(Word(word, *row))
        segments = {key: [Segment(_tokens(each, f"{name}: {key}"))] for key, each in by_key.items()}
        return replace(Hypotheses.of_segments(segments, name), channels=labels)

    ranks = {key: rank for rank, key in enumerate(sorted(labels))}
    utterance = np.fromiter(map(ranks.__getitem__, keys), np.int64)
    order = np.lexsort((numbers[:, 0], utterance))
    if not NO_WORD.isdisjoint(words):
        order = order[[words[index] not in NO_WORD for index in order]]
    bounds = np.searchsorted(utterance[order], np.arange(len(ranks) + 1)).tolist()
    spans = dict(zip(ranks, itertools.pairwise(bounds)))
    return Hypotheses(spans, [words[index] for index in order.tolist()], numbers[order], labels, name)


def ctm_lines(hypotheses: Hypotheses) -> Iterator[str]:
    rows = list(zip(hypotheses.words, *np.nan_to_num(hypotheses.numbers, nan=NO_CONFIDENCE).T.tolist()))
    for key, (first, end) in hypotheses.spans.items():
        head = f"{'_'.join(hypotheses.recording_of(key).split())} {hypotheses.channels.get(key, '1')}"
        for word, start, duration, confidence in rows[first:end]:
            yield f"{head} {start:.3f} {duration:.3f} {word} {confidence:.6f}"
