"""Choosing among a transcript's alternatives, at the costs of NIST's sclite with its -D for optional words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hushvote.arrays import Array
from hushvote.errors import UserError
from hushvote.transcripts.hypotheses import Either, Token, Word

# In thousandths. An empty alternative costs a little, so that a word wins a tie.
SUBSTITUTE, GAP, OMIT_OPTIONAL, EMPTY = 4000, 3000, 2000, 1
MOST_CELLS = 10_000**2


@dataclass(frozen=True)
class Chosen:
    word: Word
    omitted_at: int | None = None  # for an optional word that was not heard: its place among the heard words


@dataclass(frozen=True)
class _Row:
    """The least cost of reaching a point of the transcript, for each number of heard words used."""

    costs: Array
    step_back: Callable[[int], tuple[_Row, int, Chosen | None]] | None = None


class _Search:
    def __init__(self, heard: Sequence[str]) -> None:
        self.numbering = {word: number for number, word in enumerate(heard)}
        self.heard = np.array([self.numbering[word] for word in heard], np.int32)
        self.insertions = GAP * np.arange(len(heard) + 1, dtype=np.int32)
        self.cells = 0

    def after_word(self, row: _Row, word: Word, *, is_optional: bool = False) -> _Row:
        self.cells += len(row.costs)
        if self.cells > MOST_CELLS:
            raise UserError("an utterance with alternatives may have about 10,000 words; cut it into segments")
        number, skipping = self.numbering.get(word.text, -1), OMIT_OPTIONAL if is_optional else GAP
        costs = row.costs + skipping
        costs[1:] = np.minimum(costs[1:], row.costs[:-1] + SUBSTITUTE * (self.heard != number))
        costs = np.minimum.accumulate(costs - self.insertions) + self.insertions

        def step_back(used: int) -> tuple[_Row, int, Chosen]:
            while True:
                if used and costs[used] == row.costs[used - 1] + SUBSTITUTE * (self.heard[used - 1] != number):
                    return row, used - 1, Chosen(word)
                if costs[used] == row.costs[used] + skipping:
                    return row, used, Chosen(word, used if is_optional else None)
                used -= 1

        return _Row(costs, step_back)

    def after_options(self, row: _Row, options: Sequence[Sequence[Token]]) -> _Row:
        ends = [self.after(row, option) for option in options]
        costs = np.array([end.costs + (0 if option else EMPTY) for end, option in zip(ends, options)])
        best = costs.argmin(axis=0)
        return _Row(costs.min(axis=0), lambda used: (ends[best[used]], used, None))

    def after(self, row: _Row, tokens: Sequence[Token]) -> _Row:
        for token in tokens:
            if not isinstance(token, Either):
                row = self.after_word(row, token)
            elif token.is_optional_word:
                for word in token.options[0]:
                    assert isinstance(word, Word)
                    row = self.after_word(row, word, is_optional=True)
            else:
                row = self.after_options(row, token.options)
        return row


def nearest_reading(tokens: Sequence[Token], heard: Sequence[str]) -> list[Chosen]:
    """The way through the alternatives that is nearest to these words."""
    if all(isinstance(token, Word) for token in tokens):
        return [Chosen(token) for token in tokens if isinstance(token, Word)]
    search = _Search(heard)
    row, used, chosen = search.after(_Row(search.insertions), tokens), len(heard), []
    while row.step_back:
        row, used, step = row.step_back(used)
        chosen += [step] if step else []
    return chosen[::-1]
