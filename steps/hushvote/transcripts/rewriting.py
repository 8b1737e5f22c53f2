"""Rewriting a transcript's words as they are scored, while they keep their times and confidences."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from hushvote.transcripts.alternatives import nearest_reading
from hushvote.transcripts.hypotheses import Either, Hypotheses, Token, Word, spread_over
from hushvote.transcripts.normalising import without_punctuation
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.words import fold, is_spoken


def _blocks(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Which words were rewritten as which: one for one where only case or punctuation differs, else run for run."""
    before, after = ([fold("".join(without_punctuation(word))) for word in words] for words in (old, new))
    for is_equal, group in itertools.groupby(Levenshtein.opcodes(before, after), lambda each: each.tag == "equal"):
        edits = list(group)
        sources, targets = range(edits[0].src_start, edits[-1].src_end), range(edits[0].dest_start, edits[-1].dest_end)
        if is_equal:
            yield from ((range(source, source + 1), range(at, at + 1)) for source, at in zip(sources, targets))
        elif targets:
            yield sources, targets


def _in_place_of(old: Sequence[Word], texts: Sequence[str]) -> list[Word]:
    if len(old) == len(texts) == 1:
        return [old[0]._replace(text=texts[0])]
    return spread_over(texts, old[0].start, old[-1].start + old[-1].duration, min(word.confidence for word in old))


def _timed_words(words: Sequence[Word], scoring: Scoring) -> list[Word]:
    """As they are scored, with the times and confidences of those that they stand for."""
    old = [word for word in words if is_spoken(word.text)]
    new, rewritten = scoring.words(word.text for word in old), []
    for sources, targets in _blocks([word.text for word in old], new):
        replaced = old[sources.start : sources.stop] or [old[max(sources.start - 1, 0)]._replace(duration=0)]
        rewritten += _in_place_of(replaced, new[targets.start : targets.stop])
    return rewritten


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


def _restored(words: Sequence[Word], versions: Iterable[Sequence[str]], scoring: Scoring) -> list[Word]:
    texts, found = [word.text for word in words], dict[int, list[Word]]()
    for written in versions:
        scored = scoring.words(written)
        runs = Levenshtein.opcodes(scored, texts, score_hint=32).as_matching_blocks()
        place = {run.a + step: run.b + step for run in runs for step in range(run.size)}
        for sources, targets in _blocks(written, scored):
            first = place.get(targets.start, -len(targets))
            wanted = range(first, first + len(targets))
            if sources and all(place.get(target) == at and at not in found for target, at in zip(targets, wanted)):
                found |= {at: [] for at in wanted}
                found[first] = _in_place_of(words[first : wanted.stop], written[sources.start : sources.stop])
        if len(found) == len(words):
            break
    return [each for at, word in enumerate(words) for each in found.get(at, [word._replace(text=word.text.lower())])]


def as_written(fused: Hypotheses, members: Sequence[Hypotheses], scoring: Scoring) -> Hypotheses:
    """A fusion of scored words, with the case, punctuation and spelling of the first member that has each."""
    if not scoring.rewrites:
        spellings = dict.fromkeys(itertools.chain.from_iterable(member.words for member in members))
        scored = [(scoring.words([word]), word) for word in spellings]
        written = {words[0]: word for words, word in scored if words}
        if len(written) == sum(bool(words) for words, _ in scored):  # each word is written in one way
            return replace(fused, words=[written.get(word, word) for word in fused.words])
    texts = [member.text for member in members]
    return fused.with_words(
        {key: _restored(fused.words_of(key), (each.get(key, ()) for each in texts), scoring) for key in fused.spans}
    )


def resolved(transcript: Hypotheses, guide: Hypotheses) -> Hypotheses:
    """The transcript without alternatives: of each, it keeps the one that is nearest to the guide's words."""
    if not transcript.segments:
        return transcript
    heard, utterances = guide.text, {}
    for key in transcript.spans:
        tokens = [token for segment in transcript.segments_of(key) for token in segment.tokens or ()]
        utterances[key] = [each.word for each in nearest_reading(tokens, heard.get(key, [])) if each.omitted_at is None]
    return replace(transcript.with_words(utterances), segments={})
