"""Normalising text, so that a way of writing does not count as an error. Planning uses this, so it is light."""

import functools
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence

lazy from whisper_normalizer.english import EnglishTextNormalizer

from hushvote.errors import UserError

NORMALISATIONS = ("none", "basic", "english")
REMARK = re.compile(r"\[[^\[\]]*\]|<[^<>]*>")
LOOSE_APOSTROPHE = re.compile(r"(?<!\w)'|'(?!\w)")
MARKS = {
    "sentence punctuation": re.compile(r"(?!^\w\.$)^.*[.,?!;:…。，？！।؟]['\"”’)]*$"),  # but not an initial
    "digits": re.compile(r"^[$€£]?\d"),
}
STRAY = 0.1  # a side with less than this share of the other's marks counts as having none


@functools.lru_cache(maxsize=1 << 16)
def without_punctuation(word: str) -> tuple[str, ...]:
    """The words that are left. An apostrophe stays inside a word."""
    kept = (
        " " if unicodedata.category(letter)[0] in "PS" and letter != "'" else letter
        for letter in word.replace("’", "'")
    )
    return tuple(LOOSE_APOSTROPHE.sub(" ", "".join(kept)).split())


@functools.cache
def _english() -> Callable[[str], str]:
    return EnglishTextNormalizer()


def normalised(words: Sequence[str], how: str | None) -> Sequence[str]:
    """`basic` drops punctuation and [remarks]. `english` is Whisper's, which also unifies numbers and spellings."""
    if how == "english":
        return _english()(" ".join(words).replace("’", "'")).split()
    if how == "basic":
        return [part for word in REMARK.sub(" ", " ".join(words)).split() for part in without_punctuation(word)]
    return words


def _share_marked(words: Collection[str], pattern: re.Pattern[str]) -> float:
    marked = {word for word in set(words) if pattern.match(word)}
    return sum(word in marked for word in words) / len(words) if marked else 0


def refuse_unlike_writing(sides: Mapping[str, Collection[str]]) -> None:
    """Stop if only some of these, given as their words by name, have punctuation or digits."""
    for kind, pattern in MARKS.items():
        shares = {name: _share_marked(words, pattern) for name, words in sides.items() if words}
        most, least = max(shares, key=shares.__getitem__, default=""), min(shares, key=shares.__getitem__, default="")
        if shares and shares[least] < STRAY * shares[most]:
            example = next(word for word in sides[most] if pattern.match(word))
            raise UserError(
                f"{most} has {kind}, such as `{example}`, and {least} has none to speak of. Give --normalise english "
                "for English, basic to drop punctuation alone, or none to count such differences as errors"
            )
