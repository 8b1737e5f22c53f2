"""When two words, or two ids, are the same."""

import functools
import unicodedata
from collections.abc import Container

NOT_WORDS = frozenset({"<NOISE>", "<SPOKEN_NOISE>", "<UNK>", "!SIL", "<SIL>", "<EPS>", "<S>", "</S>"})
ODD_CAPITALS = {"İ": "I", "ẞ": "ß", "ς": "Σ"}


def composed(text: str) -> str:
    """With one spelling for each accented letter."""
    return unicodedata.normalize("NFC", text)


def _capital(letter: str) -> str:
    upper = letter.upper()
    return ODD_CAPITALS.get(letter, upper if upper.lower() == letter else letter)


@functools.lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """The word in upper case, but for letters such as ß and ı, which would turn into the capitals of others."""
    return word.upper() if word.isascii() else "".join(map(_capital, word))


def spelt(word: str, cased: Container[str]) -> str:
    """The word as it is compared: folded, unless it is among those that only their case tells apart."""
    return word if word in cased else fold(word)


def is_spoken(word: str) -> bool:
    return fold(word) not in NOT_WORDS


def split_trailing_id(line: str) -> tuple[str, str] | None:
    """The id and the text of a line `text (id)`."""
    text, bracket, rest = line.rpartition("(")
    key = rest.removesuffix(")").split()
    return (key[0], text) if bracket and rest.endswith(")") and len(key) == 1 else None


def after_its_id(text: str, key: str) -> str:
    """A recording's own text file may start with its id, as in Kaldi. An id of letters alone may be a spoken word."""
    starts_with_id = text.split()[:1] == [key] and not key.isalpha()
    return text.lstrip().removeprefix(key) if starts_with_id else text
