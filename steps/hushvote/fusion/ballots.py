"""ROVER's network as the learnt vote sees it: each slot's candidates, who offers them, and which one is right."""

from collections.abc import Sequence

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import exact
from hushvote.fusion.network import NULL, build_networks
from hushvote.fusion.pieces import LONGEST_WHOLE, cut_where_agreed
from hushvote.fusion.rover import Pool
from hushvote.transcripts.hypotheses import Hypotheses

NOTHING = 0  # NULL, as a word's number
UNHEARD = -1  # in place of a word's number: something was said that no member offers
SUBSTITUTION = 0.9  # below a gap's 1, so that a slot of wrong words stands for a word that they all missed


@exact
def _nearest_path(words: Array, said: Array, right: Array) -> None:
    """Fill `right` with each slot's word on the path that is nearest to what was said."""
    slots, members = words.shape
    costs, moves = np.arange(len(said) + 1.0), np.zeros((slots, len(said) + 1), np.int8)
    for slot in range(slots):
        before, skipping = costs.copy(), 0.05 * np.count_nonzero(words[slot]) / members  # of equals, use full slots
        costs[0] += skipping
        for j in range(len(said)):
            pairing, support = SUBSTITUTION, 0
            for member in range(members):
                support += words[slot, member] == said[j]
            if support:
                pairing = -0.05 * support / members
            paired, skipped, deleted = before[j] + pairing, before[j + 1] + skipping, costs[j] + 1
            costs[j + 1] = min(paired, skipped, deleted)
            moves[slot, j + 1] = 1 if costs[j + 1] == paired else 0 if costs[j + 1] == skipped else 2
    j = len(said)
    for slot in range(slots - 1, -1, -1):
        while moves[slot, j] == 2:
            j -= 1
        right[slot] = NOTHING
        if moves[slot, j] == 1:
            j -= 1
            right[slot] = said[j] if (words[slot] == said[j]).any() else UNHEARD


class Ballots:
    """Arrays by slot are (slots, members). Arrays by candidate list each slot's words, then its NULL."""

    def __init__(self, systems: Sequence[Hypotheses], references: Hypotheses | None = None) -> None:
        self.systems, said = systems, references or Hypotheses.of({})
        self.pool = pool = Pool([*systems, said], said.spans or None)
        self.pieces, utterances = cut_where_agreed(pool.spans, pool.words, LONGEST_WHOLE)
        members = np.ascontiguousarray(self.pieces[:, :-1])
        self.entries, self.piece = build_networks(members, pool.words, pool.numbers)  # entries index the pool's words
        self.utterance = utterances[self.piece]
        self.utterance_bounds = np.searchsorted(self.utterance, np.arange(len(pool.keys) + 1)).tolist()  # in slots
        self.words = np.where(self.entries == NULL, NOTHING, pool.words[self.entries])

        is_new = np.ones((len(self.words), len(systems) + 1), bool)
        for member in range(len(systems)):
            own = self.words[:, member, None]
            is_new[:, member] = (self.words[:, :member] != own).all(axis=1) & (own[:, 0] != NOTHING)
        self.slot, first_voter = np.nonzero(is_new)
        self.word = np.pad(self.words, ((0, 0), (0, 1)))[self.slot, first_voter]
        self.voters = self.words[self.slot] == self.word[:, None]  # (candidates, members)
        self.starts = np.searchsorted(self.slot, np.arange(len(self.words)))  # each slot's first candidate

    def numbers(self, column: int) -> Array:
        """The offered words' starts (0), durations (1) or confidences (2) by slot, with NaN where there is none."""
        values = np.concatenate([*(system.numbers[:, column] for system in self.systems), [np.nan]])
        return values[self.entries]

    def mean_over_voters(self, values: Array) -> Array:
        """From values by slot to each candidate's mean, or NaN if none of its voters has one."""
        known = self.voters & ~np.isnan(values[self.slot])
        with np.errstate(invalid="ignore"):
            return np.where(known, values[self.slot], 0).sum(axis=1) / known.sum(axis=1)

    def transcript(self, chosen: Array, confidences: Array) -> Hypotheses:
        """From each slot's chosen candidate. A word has its voters' mean times, if every member has times."""
        numbers = np.column_stack([*(self.mean_over_voters(self.numbers(at))[chosen] for at in (0, 1)), confidences])
        if not all(system.timed for system in self.systems):
            numbers[:, :2] = np.nan
        is_word = self.word[chosen] != NOTHING
        fused = self.pool.transcript(self.utterance[is_word], self.word[chosen][is_word], numbers[is_word])
        return fused.with_rising_starts()

    def right_words(self) -> Array:
        """By slot, from the references."""
        right, bounds = (
            np.empty(len(self.words), np.int32),
            np.searchsorted(self.piece, np.arange(len(self.pieces) + 1)),
        )
        for first, end, (said_first, said_end) in zip(bounds, bounds[1:], self.pieces[:, -1]):
            _nearest_path(self.words[first:end], self.pool.words[said_first:said_end], right[first:end])
        return right
