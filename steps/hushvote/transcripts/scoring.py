"""The rules by which words are compared. Every WER, and every choice made by WER, goes through them."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein

from hushvote.errors import UserError
from hushvote.transcripts.alternatives import nearest_reading
from hushvote.transcripts.hypotheses import Either, Hypotheses, Token, Word, spread_over
from hushvote.transcripts.normalising import NORMALISATIONS, normalised, refuse_unlike_writing, without_punctuation
from hushvote.transcripts.words import fold, is_spoken, spelt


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


@dataclass(frozen=True)
class Scoring:
    normalise: str | None = None  # None compares as `none` does, but only transcripts that are written alike
    case_sensitive: bool = False
    cased: tuple[str, ...] = ()  # words that keep their case even so

    def __post_init__(self) -> None:
        if self.normalise not in (None, *NORMALISATIONS):
            raise UserError(f"normalise must be one of {', '.join(NORMALISATIONS)}, not {self.normalise!r}")
        if self.normalise == "english" and self.case_sensitive:
            raise UserError("--normalise english ignores case, so it cannot be case-sensitive")

    @cached_property
    def _cased(self) -> frozenset[str]:
        return frozenset(self.cased)

    @property
    def rewrites(self) -> bool:
        return self.normalise in ("basic", "english")

    def check(self, transcripts: Iterable[Hypotheses]) -> None:
        if self.normalise is None:
            refuse_unlike_writing({each.name: each.words for each in transcripts})

    def words(self, words: Iterable[str]) -> list[str]:
        """An utterance as it is compared: normalised, without marks such as <unk>, and in one case."""
        spoken = normalised(list(filter(is_spoken, words)), self.normalise)
        return list(spoken) if self.case_sensitive else [spelt(word, self._cased) for word in spoken]

    def _timed_words(self, words: Sequence[Word]) -> list[Word]:
        spoken = [word for word in words if is_spoken(word.text)]
        return _with_times_of(spoken, self.words(word.text for word in spoken))

    def _tokens(self, tokens: Sequence[Token]) -> list[Token]:
        rewritten: list[Token] = []
        for _, group in itertools.groupby(tokens, type):
            run = list(group)
            rewritten += self._timed_words([each for each in run if isinstance(each, Word)])
            for either in (each for each in run if isinstance(each, Either)):
                rewritten.append(replace(either, options=list(map(self._tokens, either.options))))
        return rewritten

    def apply(self, transcript: Hypotheses) -> Hypotheses:
        """The transcript with its words as they are compared."""
        if transcript.segments:
            segments = {
                key: [
                    each._replace(tokens=each.tokens and self._tokens(each.tokens))
                    for each in transcript.segments_of(key)
                ]
                for key in transcript.spans
            }
            plain = Hypotheses.of_segments(segments, transcript.name)
            return replace(transcript, spans=plain.spans, words=plain.words, numbers=plain.numbers, segments=segments)
        if self.rewrites:
            return transcript.with_words({key: self._timed_words(transcript.words_of(key)) for key in transcript.spans})
        kept = np.fromiter(map(is_spoken, transcript.words), bool, len(transcript.words))
        before = [0, *np.cumsum(kept).tolist()]
        spans = {key: (before[first], before[end]) for key, (first, end) in transcript.spans.items()}
        return replace(transcript, spans=spans, words=self.words(transcript.words), numbers=transcript.numbers[kept])


def resolved(transcript: Hypotheses, guide: Hypotheses) -> Hypotheses:
    """The transcript without alternatives: of each, it keeps the one that is nearest to the guide's words."""
    if not transcript.segments:
        return transcript
    heard, utterances = guide.text, {}
    for key in transcript.spans:
        tokens = [token for segment in transcript.segments_of(key) for token in segment.tokens or ()]
        utterances[key] = [each.word for each in nearest_reading(tokens, heard.get(key, [])) if each.omitted_at is None]
    return replace(transcript.with_words(utterances), segments={})
