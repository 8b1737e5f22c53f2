"""The rules by which words are compared. Every WER, and every choice made by WER, goes through them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hushvote.errors import UserError
from hushvote.transcripts.normalising import NORMALISATIONS, normalised, refuse_unlike_writing
from hushvote.transcripts.words import is_spoken, spelt
lazy from hushvote.transcripts.hypotheses import Hypotheses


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

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Scoring:
        """Undo `asdict` and JSON."""
        return cls(stored["normalise"], stored["case_sensitive"], tuple(stored["cased"]))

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
