"""The terms of the fusion paper's eq. 1 for many subsets at once, and its stand-in from pairwise distances."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from hushvote.arrays import Array
from hushvote.fusion.network import fuse_subsets
from hushvote.fusion.pieces import LONGEST_WHOLE, as_string, cut_where_agreed
from hushvote.fusion.rover import Pool, rover, rule_for, without_alternatives
from hushvote.fusion.voting import Voting
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.rewriting import as_scored, resolved
from hushvote.transcripts.scoring import Scoring

WORDS_AT_ONCE = 4_000_000  # subsets times the words of one utterance; bounds memory


@dataclass(frozen=True)
class Fused:
    """Percentages for each subset."""

    wer: Array
    diversity: Array  # its members' mean distance from their fusion, against the fusion's length


class Ensemble:
    """Systems' hypotheses in one condition, compared as they are scored. Without references, WERs are meaningless."""

    def __init__(self, systems: Sequence[Hypotheses], references: Hypotheses | None, scoring: Scoring) -> None:
        self.systems = systems = without_alternatives([as_scored(each, scoring) for each in systems])
        said = Hypotheses.of({})
        if references:
            said = as_scored(references, scoring)
            said = resolved(said, rover(systems, case_sensitive=True)) if said.segments else said
        self.said = said
        self.pool = Pool([*systems, said], said.spans or None)
        pieces, _ = cut_where_agreed(self.pool.spans, self.pool.words, LONGEST_WHOLE)
        self.spans, every_word = np.ascontiguousarray(pieces[:, :-1]), as_string(self.pool.words)
        self.references = [every_word[first:end] for first, end in pieces[:, -1].tolist()]
        self.reference_words = max(len(said.words), 1)
        self.strings = [[every_word[first:end] for first, end in spans] for spans in self.spans.tolist()]

    def system_wers(self) -> Array:
        errors = sum(
            cdist([said], heard, scorer=Levenshtein.distance)[0] for said, heard in zip(self.references, self.strings)
        )
        return 100 * np.asarray(errors) / self.reference_words

    def pairwise_distances(self) -> Array:
        """(systems, systems) edit distances, in percent of the systems' mean length. No ROVER and no reference."""
        distances = np.asarray(sum(cdist(heard, heard, scorer=Levenshtein.distance) for heard in self.strings))
        mean_length = sum(len(each) for heard in self.strings for each in heard) / len(self.systems)
        return 100 * distances / max(mean_length, 1)

    def _batches(self, count: int, heard: list[str]) -> Iterator[slice]:
        step = max(1, WORDS_AT_ONCE // (max(map(len, heard)) + 1) // 4)
        return (slice(start, start + step) for start in range(0, count, step))

    def fuse(self, subsets: Array, voting: Voting, weights: Array | None = None) -> Fused:
        """Exact ROVER for each row of system numbers, merged in the row's order. `weights` has one per system."""
        pool, subsets = self.pool, np.ascontiguousarray(subsets, np.int64)
        rule, weights = rule_for(voting, self.systems), np.ones(len(self.systems)) if weights is None else weights
        errors, distances, lengths = np.zeros((3, len(subsets)), np.int64)
        for spans, heard, said in zip(self.spans, self.strings, self.references):
            twins = np.array([heard.index(each) for each in heard])
            for batch in self._batches(len(subsets), heard):
                words = fuse_subsets(subsets[batch], spans, twins, pool.words, pool.numbers, weights, rule)
                fused = as_string(words).split("\0")[:-1]
                distinct = {each: number for number, each in enumerate(dict.fromkeys(fused))}
                which = np.fromiter(map(distinct.__getitem__, fused), np.int64, len(fused))
                table = cdist([*heard, said, ""], list(distinct), scorer=Levenshtein.distance, dtype=np.int32)
                distances[batch] += table[subsets[batch].T, which].sum(axis=0)
                errors[batch] += table[-2, which]
                lengths[batch] += table[-1, which]
        return Fused(100 * errors / self.reference_words, 100 * distances / subsets.shape[1] / np.maximum(lengths, 1))


def fuse_conditions(
    ensembles: Sequence[Ensemble], subsets: Array, voting: Voting, weights: Array | None = None
) -> Fused:
    """Means over the conditions, as in the paper's "Avg."."""
    results = [ensemble.fuse(subsets, voting, weights) for ensemble in ensembles]
    return Fused(np.mean([each.wer for each in results], axis=0), np.mean([each.diversity for each in results], axis=0))


def mean_wers(ensembles: Sequence[Ensemble]) -> Array:
    return np.mean([ensemble.system_wers() for ensemble in ensembles], axis=0)


def mean_distances(ensembles: Sequence[Ensemble]) -> Array:
    return np.mean([ensemble.pairwise_distances() for ensemble in ensembles], axis=0)


def pairwise_diversity(distances: Array, subsets: Array) -> Array:
    """The mean distance between two members of each subset."""
    size = subsets.shape[1]
    total = sum(distances[subsets[:, i], subsets[:, j]] for i in range(size) for j in range(size))
    return np.asarray(total) / max(size * (size - 1), 1)
