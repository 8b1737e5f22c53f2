"""The one type that every transcript is read into, whether it is a recogniser's or a reference."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from hushvote.arrays import Array
from hushvote.errors import UserError
from hushvote.transcripts.words import composed

Text = Mapping[str, Sequence[str]]


class Word(NamedTuple):
    text: str
    start: float = math.nan
    duration: float = math.nan
    confidence: float = math.nan


@dataclass(frozen=True)
class Either:
    """Alternatives, of which any one is right."""

    options: Sequence[Sequence[Word | Either]]
    is_optional_word: bool = False  # its options are the word and nothing; left out, it counts as recognised


Token = Word | Either


class Segment(NamedTuple):
    """A stretch of a recording that is scored on its own."""

    tokens: Sequence[Token] | None  # None if whatever is heard there is ignored
    start: float = 0.0
    end: float = math.inf
    speaker: str = ""


def first_reading(tokens: Iterable[Token]) -> list[Word]:
    words: list[Word] = []
    for token in tokens:
        words += first_reading(token.options[0]) if isinstance(token, Either) else [token]
    return words


def _with_composed_ids(utterances: Mapping[str, Iterable], name: str) -> dict[str, Iterable]:
    renamed = {composed(str(key)): words for key, words in utterances.items()}
    if len(renamed) < len(utterances):
        raise UserError(f"{name} has ids that differ only in how their accents are encoded")
    return renamed


@dataclass(frozen=True)
class Hypotheses:
    """Words in columns, utterance after utterance. Times and confidences are NaN where there are none.

    A recording with several channels has an utterance for each, whose id is the recording's, a space and the channel's.
    """

    spans: dict[str, tuple[int, int]]  # each utterance's first word and the one after its last
    words: list[str]
    numbers: Array  # (words, 3): start, duration, confidence
    channels: dict[str, str] = field(default_factory=dict)
    name: str = "hypotheses"
    segments: dict[str, list[Segment]] = field(default_factory=dict)  # of utterances that are more than their words
    speakers: dict[str, str] = field(default_factory=dict)
    has_own_ids: bool = True  # false for subtitles and their like, whose one id is the file's name
    has_word_times: bool = True  # false if words were spread evenly over their subtitle

    @classmethod
    def of(cls, utterances: Mapping[str, Sequence[Word]], name: str = "hypotheses") -> Hypotheses:
        """From ids and words that are already in order."""
        ends = list(itertools.accumulate(map(len, utterances.values()), initial=0))
        words = [word for utterance in utterances.values() for word in utterance]
        numbers = np.array([word[1:] for word in words], np.float64).reshape(-1, 3)
        return cls(dict(zip(utterances, itertools.pairwise(ends))), [word[0] for word in words], numbers, name=name)

    @classmethod
    def of_segments(cls, segments: Mapping[str, list[Segment]], name: str) -> Hypotheses:
        words = {key: first_reading(t for each in group for t in each.tokens or ()) for key, group in segments.items()}
        return replace(cls.of(words, name), segments=dict(segments))

    @classmethod
    def from_words(
        cls, utterances: Mapping[str, Iterable[tuple[str, float, float, float]]], name: str = "hypotheses"
    ) -> Hypotheses:
        """From (word, start, duration, confidence). Spaces around a word, as Whisper gives them, are dropped."""
        tidied = {
            key: [Word(part, *numbers) for text, *numbers in words for part in composed(text).split()]
            for key, words in _with_composed_ids(utterances, name).items()
        }
        return cls.of(tidied, name)

    @classmethod
    def from_text(cls, text: Text, name: str = "hypotheses") -> Hypotheses:
        """Each utterance is a list of words, or one string with spaces."""
        words: list[str] = []
        spans = {}
        for key, sentence in _with_composed_ids(text, name).items():
            first = len(words)
            words += composed(sentence if isinstance(sentence, str) else " ".join(sentence)).split()
            spans[key] = first, len(words)
        return cls(spans, words, np.full((len(words), 3), np.nan), name=name)

    @property
    def text(self) -> dict[str, list[str]]:
        return {key: self.words[first:end] for key, (first, end) in self.spans.items()}

    @property
    def timed(self) -> bool:
        return not np.isnan(self.numbers[:, :2]).any()

    @property
    def has_confidences(self) -> bool:
        return not np.isnan(self.numbers[:, 2]).any()

    @property
    def names_speakers(self) -> bool:
        return bool(self.speakers) or any(each.speaker for group in self.segments.values() for each in group)

    def words_of(self, key: str) -> list[Word]:
        """An utterance that is missing has none."""
        span = slice(*self.spans.get(key, (0, 0)))
        return list(map(Word, self.words[span], *self.numbers[span].T.tolist()))

    def segments_of(self, key: str) -> list[Segment]:
        return self.segments.get(key) or [Segment(self.words_of(key), speaker=self.speakers.get(key, ""))]

    def recording_of(self, key: str) -> str:
        return key.partition(" ")[0] if key in self.channels else key

    def with_words(self, utterances: Mapping[str, Sequence[Word]]) -> Hypotheses:
        plain = Hypotheses.of(utterances)
        return replace(self, spans=plain.spans, words=plain.words, numbers=plain.numbers)

    def with_rising_starts(self) -> Hypotheses:
        """ROVER's averaged times can cross, and a CTM's words are read in order of time. This keeps their order."""
        numbers = self.numbers.copy()
        for first, end in self.spans.values():
            numbers[first:end, 0] = np.maximum.accumulate(numbers[first:end, 0])
        return replace(self, numbers=numbers)


def spread_over(words: Sequence[str], start: float, end: float, confidence: float = math.nan) -> list[Word]:
    step = max(end - start, 0) / max(len(words), 1)
    return [Word(word, start + index * step, step, confidence) for index, word in enumerate(words)]


def joined(parts: Iterable[Hypotheses], name: str) -> Hypotheses:
    """Transcripts of different recordings as one."""
    parts = list(parts)
    utterances: dict[str, list[Word]] = {}
    for part in parts:
        for key in part.spans:
            if key in utterances:
                raise UserError(f"{part.name}: the id {key} is used twice in {name}")
            utterances[key] = part.words_of(key)
    return replace(
        Hypotheses.of(utterances, name),
        channels={key: channel for part in parts for key, channel in part.channels.items()},
        segments={key: segments for part in parts for key, segments in part.segments.items()},
        speakers={key: speaker for part in parts for key, speaker in part.speakers.items()},
        has_word_times=all(part.has_word_times for part in parts),
    )


def side_by_side(datasets: Mapping[str, Hypotheses]) -> Hypotheses:
    """Transcripts that may share ids as one, in which each id follows its dataset's name."""
    words = {f"{name}/{key}": each.words_of(key) for name, each in datasets.items() for key in each.spans}
    speakers = {f"{name}/{key}": speaker for name, each in datasets.items() for key, speaker in each.speakers.items()}
    return replace(Hypotheses.of(words), speakers=speakers)


def part_of(whole: Hypotheses, dataset: str) -> Hypotheses:
    """Undo `side_by_side`."""
    keys = (key for key in whole.spans if key.startswith(f"{dataset}/"))
    return Hypotheses.of({key.removeprefix(f"{dataset}/"): whole.words_of(key) for key in keys})
