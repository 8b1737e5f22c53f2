"""From a system's lattices to its hypotheses, at the LM weight and insertion penalty that are best on dev."""

import gzip
import itertools
from pathlib import Path
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from hushvote.asr.lang import read_words
from hushvote.asr.lattices import Weights, best_paths, confident_words
from hushvote.corpora.datadir import read_fields
from hushvote.tasks.systems import parts_of, write_system
from hushvote.transcripts.hypotheses import Hypotheses, Word
from hushvote.transcripts.scoring import Scoring

WEIGHT_FACTORS = 2 ** (np.arange(-5, 7) / 4)  # of the weight that decoding used
PENALTIES = (-6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 9)  # added to the one in the graph


def dev_wers(
    lattices: bytes, references: dict[str, list[str]], words: list[str], grid: list[Weights], scoring: Scoring
) -> list[float]:
    paths, errors = best_paths(lattices, grid), np.zeros(len(grid))
    spoken = {key: scoring.words(reference) for key, reference in references.items()}
    for key, said in spoken.items():
        heard = paths.get(key, [()] * len(grid))
        distances = {
            path: Levenshtein.distance(said, scoring.words(words[number] for number in path)) for path in set(heard)
        }
        errors += [distances[path] for path in heard]
    return (100 * errors / max(sum(map(len, spoken.values())), 1)).tolist()


def choose_weights(
    dev: list[tuple[bytes, dict[str, list[str]]]], words: list[str], lm_weight: float, scoring: Scoring
) -> tuple[Weights, bool]:
    """The best mean over the conditions' lattices and references, and whether it is at the grid's edge."""
    grid = list(itertools.product((lm_weight * WEIGHT_FACTORS).round(1).tolist(), PENALTIES))
    means = np.mean([dev_wers(lattices, references, words, grid, scoring) for lattices, references in dev], axis=0)
    # Of equals, take the nearest to decoding's own weights, where the lattices are richest.
    best = min(
        range(len(grid)),
        key=lambda at: (means[at].round(9), abs(np.log(grid[at][0] / lm_weight)) + abs(grid[at][1]) / 4),
    )
    row, column = divmod(best, len(PENALTIES))
    return grid[best], row in (0, len(WEIGHT_FACTORS) - 1) or column in (0, len(PENALTIES) - 1)


def hypotheses_of(lattices: bytes, lang: Path, model: Path, weights: Weights) -> Hypotheses:
    words = read_words(lang)
    utterances: dict[str, list[Word]] = {}
    for key, start, duration, number, confidence in confident_words(lattices, lang, model, weights):
        utterances.setdefault(key, []).append(Word(words[number], start, duration, confidence))
    return Hypotheses.from_words(utterances)


def tune(
    out: Path,
    lattices: dict[str, Path],
    references: dict[str, Path],
    lang: Path,
    model: Path,
    lm_weight: float,
    penalty: float,
    rules: Any,
) -> None:
    def read(part: str) -> bytes:
        shards = (folder for name, folder in lattices.items() if name.partition("/")[0] == part)
        return b"".join(gzip.decompress((folder / "lat.gz").read_bytes()) for folder in shards)

    dev = [(read(part), read_fields(references[part] / "text")) for part in parts_of("dev", references)]
    weights, at_edge = choose_weights(dev, read_words(lang), lm_weight, Scoring(*rules))
    hypotheses = {part: hypotheses_of(read(part), lang, model, weights) for part in references}
    write_system(
        out,
        hypotheses,
        references,
        {"lm_weight": weights[0], "penalty": penalty + weights[1], "at_edge": at_edge},
        Scoring(*rules),
    )
