"""One recogniser's hypotheses, and their two files: NIST's CTM and Kaldi's text."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from hushvote.arrays import Array
from hushvote.errors import UserError
from hushvote.files import read_text, replacing, write_lines
from hushvote.fusion.wer import as_words

EMPTY = "@"  # NIST's word for no word
NO_CONFIDENCE = -1  # as NIST's rover writes it
CHANNEL_SUFFIXES = {"1": "", "A": "", "B": " 2"}
COMMENT = re.compile(r"\n[ \t]*;;.*")
TIMED_LINE = re.compile(r"\S+\s+\S+(\s+-?\d*[.,]\d+){2}\s+\S")
Word = tuple[str, float, float, float]  # text, start, duration, confidence


@dataclass(frozen=True)
class Hypotheses:
    """Words in columns, utterance after utterance. Times and confidences are NaN where there are none."""

    spans: dict[str, tuple[int, int]]  # each utterance's first word and the one after its last
    words: list[str]
    numbers: Array  # (words, 3): start, duration, confidence
    channels: dict[str, str] = field(default_factory=dict)
    name: str = "hypotheses"

    @classmethod
    def from_words(cls, utterances: Mapping[str, Sequence[Word]], name: str = "hypotheses") -> "Hypotheses":
        ends = list(itertools.accumulate(map(len, utterances.values()), initial=0))
        words = [word for utterance in utterances.values() for word in utterance]
        numbers = np.array([word[1:] for word in words], np.float64).reshape(-1, 3)
        return cls(dict(zip(utterances, itertools.pairwise(ends))), [word[0] for word in words], numbers, name=name)

    @classmethod
    def from_text(cls, text: Mapping[str, Sequence[str]], name: str = "hypotheses") -> "Hypotheses":
        untimed = {key: [(word, np.nan, np.nan, np.nan) for word in as_words(words)] for key, words in text.items()}
        return cls.from_words(untimed, name)

    @property
    def text(self) -> dict[str, list[str]]:
        return {key: self.words[first:end] for key, (first, end) in self.spans.items()}

    @property
    def timed(self) -> bool:
        return not np.isnan(self.numbers[:, 0]).any()

    @property
    def has_confidences(self) -> bool:
        return not np.isnan(self.numbers[:, 2]).any()

    def with_rising_starts(self) -> "Hypotheses":
        """ROVER's averaged times can cross, and a CTM's words are read in order of time. This keeps their order."""
        numbers = self.numbers.copy()
        for first, end in self.spans.values():
            numbers[first:end, 0] = np.maximum.accumulate(numbers[first:end, 0])
        return replace(self, numbers=numbers)


def _parse_text(lines: list[str], path: Path) -> Hypotheses:
    text: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        if fields := line.split():
            if fields[0] in text:
                raise UserError(f"{path}:{number}: the id {fields[0]} is used twice")
            text[fields[0]] = fields[1:]
    return Hypotheses.from_text(text, str(path))


def _columns(lines: list[str]) -> tuple[list[Sequence[str]], Array]:
    """Recording, channel and word, then the numbers. Raises ValueError if any line is not a CTM line."""
    rows = list(filter(None, map(str.split, lines)))
    if not 5 <= min(map(len, rows)) <= max(map(len, rows)) <= 8:
        raise ValueError
    recordings, channels, starts, durations, words, *rest = itertools.zip_longest(*rows, fillvalue="NA")
    confidences = ["nan" if value == "NA" else value for value in (rest[0] if rest else ["NA"] * len(rows))]
    numbers = np.column_stack([np.fromiter(map(float, column), float) for column in (starts, durations, confidences)])
    if not np.isfinite(numbers[:, :2]).all() or np.isinf(numbers[:, 2]).any():
        raise ValueError
    numbers[numbers[:, 2] == NO_CONFIDENCE, 2] = np.nan
    return [recordings, channels, words], numbers


def _parse_ctm(lines: list[str], path: Path) -> Hypotheses:
    try:
        (keys, channels, words), numbers = _columns(lines)
    except ValueError:
        for number, line in enumerate(lines, 1):
            try:
                _ = line.strip() and _columns([line])
            except ValueError:
                expected = "`id channel start duration word [confidence]`, with numbers such as 1.25"
                raise UserError(f"{path}:{number}: expected {expected}, not `{line.strip()[:80]}`") from None
        raise
    # Recognisers label a lone channel differently, so only further channels are part of the key.
    if len(set(channels)) > 1:
        keys = [key + CHANNEL_SUFFIXES.get(channel.upper(), f" {channel}") for key, channel in zip(keys, channels)]
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    utterance = np.fromiter(map(ranks.__getitem__, keys), np.int64)
    order = np.lexsort((numbers[:, 0], utterance))
    if EMPTY in words:
        order = order[[words[index] != EMPTY for index in order]]
    bounds = np.searchsorted(utterance[order], np.arange(len(ranks) + 1)).tolist()
    spans = dict(zip(ranks, itertools.pairwise(bounds)))
    return Hypotheses(
        spans, [words[index] for index in order.tolist()], numbers[order], dict(zip(keys, channels)), str(path)
    )


def read_hypotheses(path: Path | str) -> Hypotheses:
    """A CTM, known by its name or by times on its first lines, or else Kaldi text."""
    path = Path(path)
    if path.suffix.lower() in (".stm", ".trn"):
        raise UserError(f"{path}: NIST's STM and TRN are not read; give a CTM, or Kaldi text (`id word ...`)")
    lines = unicodedata.normalize("NFC", COMMENT.sub("\n", "\n" + read_text(path))).split("\n")[1:]
    timed = [bool(TIMED_LINE.match(line)) for line in itertools.islice(filter(None, map(str.strip, lines)), 20)]
    is_ctm = timed and (path.suffix.lower() == ".ctm" or 2 * sum(timed) >= len(timed))
    return _parse_ctm(lines, path) if is_ctm else _parse_text(lines, path)


def _ctm_lines(hypotheses: Hypotheses) -> Iterable[str]:
    rows = list(zip(hypotheses.words, *np.nan_to_num(hypotheses.numbers, nan=NO_CONFIDENCE).T.tolist()))
    for key, (first, end) in hypotheses.spans.items():
        head = f"{key.split()[0]} {hypotheses.channels.get(key, '1')}"
        for word, start, duration, confidence in rows[first:end]:
            yield f"{head} {start:.3f} {duration:.3f} {word} {confidence:.6f}"


def write_hypotheses(path: Path | str, hypotheses: Hypotheses) -> None:
    """A CTM if the words have times, else Kaldi text."""
    path = Path(path)
    if path.suffix.lower() == ".ctm" and not hypotheses.timed:
        raise UserError(f"{path}: a CTM needs times, and an input has none; end the name in .txt for Kaldi text")
    text = (" ".join([key, *hypotheses.words[slice(*span)]]) for key, span in hypotheses.spans.items())
    with replacing(path) as temporary:
        write_lines(temporary, _ctm_lines(hypotheses) if hypotheses.timed else text)
