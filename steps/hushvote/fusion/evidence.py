"""What the learnt vote knows about each candidate. The scales only even out the penalty on the weights."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from hushvote.arrays import Array
from hushvote.files import read_text
from hushvote.fusion.ballots import NOTHING, Ballots
from hushvote.fusion.context import LanguageModel, context_scores
from hushvote.paths import cmudict_path

UNKNOWN_CONFIDENCE = 0.7
NOT_ENGLISH = "not in CMUdict"
USUAL_SECONDS = 0.3  # of a word
# One member, one vote. A word's votes count for more with its confidence, and NULL's as if that were unknown.
EQUAL_WEIGHTS = {"votes": 1.0, "confidence": 1.0, "null votes": UNKNOWN_CONFIDENCE}


@functools.cache
def _english_words() -> frozenset[str]:
    return frozenset(line.partition(" ")[0] for line in read_text(cmudict_path()).split("\n"))


def share_in_english(words: Sequence[str]) -> float:
    return sum(word.lower() in _english_words() for word in words) / max(len(words), 1)


def weighted(features: Mapping[str, Array], weights: Mapping[str, float]) -> Array:
    return np.sum([weight * features[name] for name, weight in weights.items()], axis=0)


def log_odds(probabilities: Array, margin: float) -> Array:
    bounded = np.clip(probabilities, margin, 1 - margin)
    return np.log(bounded / (1 - bounded))


def _likeness_to_rivals(ballots: Ballots) -> Array:
    """Summed over the members that offer another word: how alike the two are spelt."""
    rivals = ballots.words[ballots.slot]
    candidate, member = np.nonzero(~ballots.voters & (rivals != NOTHING) & (ballots.word != NOTHING)[:, None])
    spelling = np.array(ballots.pool.spelling, object)
    pairs = spelling[ballots.word[candidate]].tolist(), spelling[rivals[candidate, member]].tolist()
    return np.bincount(candidate, cpdist(*pairs, scorer=Levenshtein.normalized_similarity), len(ballots.word))


def evidence(
    ballots: Ballots, has_confidences: Sequence[bool], has_times: Sequence[bool], ngrams: Mapping[str, int]
) -> dict[str, Array]:
    """Features by name, each with a value for every candidate. The members' flags say whose numbers may be used."""
    is_word, one_vote = ballots.word != NOTHING, 4 / len(ballots.systems)
    votes, for_word = ballots.voters.sum(axis=1), ballots.voters & is_word[:, None]
    confidences = np.where(has_confidences, ballots.numbers(2), np.nan)
    confidences = np.nan_to_num(confidences, nan=UNKNOWN_CONFIDENCE).clip(0, 1)[ballots.slot]
    seconds = np.nan_to_num(
        ballots.mean_over_voters(np.where(has_times, ballots.numbers(1), np.nan)), nan=USUAL_SECONDS
    )
    duration = np.log((seconds.clip(0, 3) + 0.02) / (USUAL_SECONDS + 0.02))
    is_english = np.array([word.lower() in _english_words() for word in ballots.pool.spelling])
    features = {
        "null": 1.0 * ~is_word,
        "votes": one_vote * votes,
        "null votes": one_vote * votes * ~is_word,
        "no votes": 1.0 * (votes == 0),
        "confidence": one_vote * (for_word * confidences).sum(axis=1),
        "confidence odds": one_vote * (for_word * log_odds(confidences, 0.01)).sum(axis=1) / 4,
        "largest confidence": (for_word * confidences).max(axis=1),
        "duration": duration,
        "duration squared": duration**2,
        "likeness to rivals": one_vote * _likeness_to_rivals(ballots),
        NOT_ENGLISH: 2.0 * (is_word & ~is_english[ballots.word]),
    }
    if ngrams:
        features["context"] = context_scores(ballots, LanguageModel(ngrams), weighted(features, EQUAL_WEIGHTS)) / 3
    for member, voted in enumerate(ballots.voters.T, 1):
        features[f"member {member}"] = np.sqrt(one_vote) * voted
    return features
