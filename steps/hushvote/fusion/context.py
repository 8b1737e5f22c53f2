"""How well a candidate fits between its neighbours, by an n-gram model that looks further than a decoder's bigram."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hushvote.arrays import Array
from hushvote.fusion.ballots import NOTHING, Ballots
from hushvote.fusion.logit import winners

ORDER = 4
START, END = "<s>", "</s>"


def count_ngrams(sentences: Iterable[Sequence[str]]) -> dict[str, int]:
    """Those of the full order, as words with spaces between."""
    padded = ([START] * (ORDER - 1) + [*sentence, END] for sentence in sentences)
    return Counter(" ".join(words[at : at + ORDER]) for words in padded for at in range(len(words) - ORDER + 1))


class LanguageModel:
    """Interpolated by Witten and Bell's rule."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self.followers: dict[tuple[str, ...], Counter[str]] = {}
        for ngram, count in counts.items():
            *history, word = ngram.split(" ")
            for first in range(ORDER):
                self.followers.setdefault(tuple(history[first:]), Counter())[word] += count
        self.totals = {history: words.total() for history, words in self.followers.items()}
        self.probability = functools.lru_cache(1 << 18)(self._probability)

    def _probability(self, ngram: tuple[str, ...]) -> float:
        if not ngram:
            return 1 / (3 * len(self.followers[()]))  # leaves room for words that the text lacks
        history, lower = ngram[:-1], self.probability(ngram[1:])
        if not (words := self.followers.get(history)):
            return lower
        return (words[ngram[-1]] + len(words) * lower) / (self.totals[history] + len(words))

    def log_probability(self, words: tuple[str, ...]) -> float:
        """Of all but the first ORDER - 1 words."""
        return sum(math.log(self.probability(words[at : at + ORDER])) for at in range(len(words) - ORDER + 1))


def context_scores(ballots: Ballots, model: LanguageModel, first_scores: Array) -> Array:
    """Each candidate's log probability against its slot's best, between the words that win by `first_scores`."""
    spelling, scores = ballots.pool.spelling, np.zeros(len(ballots.word))
    path = ballots.word[winners(first_scores, ballots.slot, ballots.starts)].tolist()
    candidates, starts = ballots.word.tolist(), [*ballots.starts.tolist(), len(ballots.word)]
    for first, end in itertools.pairwise(ballots.utterance_bounds):
        words = (*[START] * (ORDER - 1), *(spelling[word] for word in path[first:end] if word != NOTHING), END)
        at = ORDER - 1
        for slot in range(first, end):
            after = at + (path[slot] != NOTHING)
            left, right = words[at - ORDER + 1 : at], words[after : after + ORDER - 1]
            for candidate in range(starts[slot], starts[slot + 1]):
                middle = () if candidates[candidate] == NOTHING else (spelling[candidates[candidate]],)
                scores[candidate] = model.log_probability(left + middle + right)
            at = after
    return scores - np.maximum.reduceat(scores, ballots.starts)[ballots.slot]
