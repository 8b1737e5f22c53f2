"""Rewriting a transcript's words as they are scored, while they keep their times and confidences."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from hushvote.transcripts.alternatives import nearest_reading
from hushvote.transcripts.hypotheses import Either, Hypotheses, Token, Word, spread_over
from hushvote.transcripts.normalising import without_punctuation
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.words import fold, is_spoken


def _with_times_of(old: Sequence[Word], new: Sequence[str]) -> list[Word]:
    """Rewritten words, with the times and confidences of those that they stand for."""
    before = [fold("".join(without_punctuation(word.text))) for word in old]
    after = [fold("".join(without_punctuation(word))) for word in new]
    words = []
    for is_equal, group in itertools.groupby(Levenshtein.opcodes(before, after), lambda each: each.tag == "equal"):
        blocks = list(group)
        first, end, texts = blocks[0].src_start, blocks[-1].src_end, new[blocks[0].dest_start : blocks[-1].dest_end]
        if is_equal:
            words += [word._replace(text=text) for word, text in zip(old[first:end], texts)]
        elif texts:
            replaced = old[first:end] or [old[max(first - 1, 0)]._replace(duration=0)]
            confidence = min(word.confidence for word in replaced)
            words += spread_over(texts, replaced[0].start, replaced[-1].start + replaced[-1].duration, confidence)
    return words


def _timed_words(words: Sequence[Word], scoring: Scoring) -> list[Word]:
    spoken = [word for word in words if is_spoken(word.text)]
    return _with_times_of(spoken, scoring.words(word.text for word in spoken))


def _tokens(tokens: Sequence[Token], scoring: Scoring) -> list[Token]:
    rewritten: list[Token] = []
    for _, group in itertools.groupby(tokens, type):
        run = list(group)
        rewritten += _timed_words([each for each in run if isinstance(each, Word)], scoring)
        for either in (each for each in run if isinstance(each, Either)):
            rewritten.append(replace(either, options=[_tokens(option, scoring) for option in either.options]))
    return rewritten


def as_scored(transcript: Hypotheses, scoring: Scoring) -> Hypotheses:
    """The transcript with its words as they are compared."""
    if transcript.segments:
        segments = {
            key: [
                each._replace(tokens=each.tokens and _tokens(each.tokens, scoring))
                for each in transcript.segments_of(key)
            ]
            for key in transcript.spans
        }
        plain = Hypotheses.of_segments(segments, transcript.name)
        return replace(transcript, spans=plain.spans, words=plain.words, numbers=plain.numbers, segments=segments)
    if scoring.rewrites:
        return transcript.with_words({key: _timed_words(transcript.words_of(key), scoring) for key in transcript.spans})
    kept = np.fromiter(map(is_spoken, transcript.words), bool, len(transcript.words))
    before = [0, *np.cumsum(kept).tolist()]
    spans = {key: (before[first], before[end]) for key, (first, end) in transcript.spans.items()}
    return replace(transcript, spans=spans, words=scoring.words(transcript.words), numbers=transcript.numbers[kept])


def resolved(transcript: Hypotheses, guide: Hypotheses) -> Hypotheses:
    """The transcript without alternatives: of each, it keeps the one that is nearest to the guide's words."""
    if not transcript.segments:
        return transcript
    heard, utterances = guide.text, {}
    for key in transcript.spans:
        tokens = [token for segment in transcript.segments_of(key) for token in segment.tokens or ()]
        utterances[key] = [each.word for each in nearest_reading(tokens, heard.get(key, [])) if each.omitted_at is None]
    return replace(transcript.with_words(utterances), segments={})
