"""Cutting long utterances where the systems agree, which keeps work on them linear in their length."""

import itertools
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from hushvote.arrays import Array

PIECE = 40  # words
LONGEST_WHOLE = 120  # words; where speed counts for more than NIST's exact network, a longer utterance is cut


def as_string(words: Array) -> str:
    """Word numbers as characters, which makes edit distances bit-parallel."""
    return words.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def _cuts(sentences: Sequence[str]) -> Array:
    """Places (cuts, sentences) that correspond, about `PIECE` words apart, with each sentence's start and end."""
    lengths = list(map(len, sentences))
    guide = sentences[lengths.index(max(lengths))]
    places, agreement = np.zeros((len(guide) + 1, len(sentences)), np.int64), np.zeros(len(guide) + 1)
    for index, sentence in enumerate(sentences):
        for tag, first, end, own_first, own_end in Levenshtein.opcodes(guide, sentence, score_hint=PIECE).as_list():
            places[first : end + 1, index] = np.minimum(own_first + np.arange(end - first + 1), own_end)
            if tag == "equal":  # the deeper inside a run of equal words, the safer the cut
                depths = np.minimum(np.arange(end - first + 1), np.arange(end - first, -1, -1))
                agreement[first : end + 1] += np.minimum(depths, 2) ** 0.5
    starts = range(PIECE // 2, len(guide) - PIECE, PIECE)
    chosen = [start + int(agreement[start : start + PIECE].argmax()) for start in starts]
    return np.array([[0] * len(sentences), *places[chosen], lengths])


def cut_where_agreed(spans: Array, words: Array, longest: int) -> tuple[Array, Array]:
    """Pieces (pieces, systems, 2) of the stretches (stretches, systems, 2), and the stretch of each.

    Only stretches of over `longest` words are cut.
    """
    is_long = (spans[..., 1] - spans[..., 0]).max(axis=1, initial=0) > longest
    if not is_long.any():
        return spans, np.arange(len(spans))
    pieces, owners = [], []
    for index, stretch in enumerate(spans):
        cuts = stretch.T
        if is_long[index]:
            cuts = stretch[:, 0] + _cuts([as_string(words[first:end]) for first, end in stretch])
        pieces += [np.column_stack(pair) for pair in itertools.pairwise(cuts)]
        owners += [index] * (len(cuts) - 1)
    return np.array(pieces), np.array(owners)
