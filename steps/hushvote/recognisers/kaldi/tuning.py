"""From lattices to words, at the LM weight and word penalty that are best on dev."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from hushvote.arrays import Array
from hushvote.recognisers.kaldi.lang import read_words
from hushvote.recognisers.kaldi.lattices import Weights, best_paths, confident_words
from hushvote.transcripts.hypotheses import Hypotheses, Text, Word
from hushvote.transcripts.scoring import Scoring

WEIGHT_FACTORS = 2 ** (np.arange(-5, 7) / 4)  # of the weight that decoding used
PENALTIES = (-6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 9)  # added to the one in the graph


def _wers(lattices: bytes, references: Text, words: list[str], grid: list[Weights], scoring: Scoring) -> Array:
    paths, errors, total = best_paths(lattices, grid), np.zeros(len(grid)), 0
    for key, reference in references.items():
        said, heard = scoring.words(reference), paths.get(key, [()] * len(grid))
        distances = {
            path: Levenshtein.distance(said, scoring.words(words[each] for each in path)) for path in set(heard)
        }
        errors += [distances[path] for path in heard]
        total += len(said)
    return 100 * errors / max(total, 1)


def choose_weights(
    dev: Sequence[tuple[bytes, Text]], lang: Path, lm_weight: float, scoring: Scoring
) -> tuple[Weights, bool]:
    """The best mean over the conditions' lattices and references, and whether it is at the grid's edge."""
    grid, words = list(itertools.product((lm_weight * WEIGHT_FACTORS).round(1).tolist(), PENALTIES)), read_words(lang)
    means = np.mean([_wers(lattices, references, words, grid, scoring) for lattices, references in dev], axis=0)
    # Of equals, take the nearest to decoding's own weights, where the lattices are richest.
    distances = [abs(np.log(weight / lm_weight)) + abs(penalty) / 4 for weight, penalty in grid]
    best = min(range(len(grid)), key=lambda at: (means[at].round(9), distances[at]))
    row, column = divmod(best, len(PENALTIES))
    return grid[best], row in (0, len(WEIGHT_FACTORS) - 1) or column in (0, len(PENALTIES) - 1)


def hypotheses_of(lattices: bytes, lang: Path, model: Path, weights: Weights) -> Hypotheses:
    words = read_words(lang)
    utterances: dict[str, list[Word]] = {}
    for key, start, duration, number, confidence in confident_words(lattices, lang, model, weights):
        utterances.setdefault(key, []).append(Word(words[number], start, duration, confidence))
    return Hypotheses.of(utterances)
