"""Learning a vote on dev, and judging it on speakers that it has not learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hushvote.arrays import Array
from hushvote.errors import UserError
from hushvote.fusion.ballots import NOTHING, UNHEARD, Ballots
from hushvote.fusion.context import count_ngrams
from hushvote.fusion.diversity import Ensemble
from hushvote.fusion.evidence import EQUAL_WEIGHTS, evidence, weighted
from hushvote.fusion.learnt import LearntVote, about_winners, gives_confidences, gives_times, logistic
from hushvote.fusion.logit import fit, log_probabilities, winners
from hushvote.fusion.rover import refuse_odd_confidences
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.rewriting import as_written
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.wer import score
from hushvote.values import evenly_spaced

FOLDS = 5
PENALTY = 2.0
WORD_SCALE = 0.7
LEAST_DISPUTES = 100  # slots in which the members differ and one of them is right
HOPELESS_FACTOR, HOPELESS_POINTS = 3, 5  # a member so far above the best WER only blurs the network
LEAST_WORDS = 300  # of dev, to call a member hopeless
MOST_SENTENCES = 20_000  # of the text for the context
CONTEXT_GAIN = 0.02  # the share of the held-out loss that the context must save, to be worth its time and space


def _folds(ballots: Ballots, speakers: Mapping[str, str]) -> Array:
    """By slot. Speakers stay whole; without two of them, dev is cut into blocks."""
    names, speaker = np.unique([speakers.get(key, "") for key in ballots.pool.keys], return_inverse=True)
    if len(names) > 1:
        return speaker[ballots.utterance] % FOLDS
    return np.arange(len(ballots.utterance)) * FOLDS // max(len(ballots.utterance), 1)


@dataclass(frozen=True)
class Fitted:
    weights: dict[str, float]
    word_weights: dict[str, float]
    held_out: Array  # each candidate's log probability under the weights of the other folds


def _fit(ballots: Ballots, features: Mapping[str, Array], right: Array, folds: Array) -> Fitted:
    rows, spelling = np.arange(len(ballots.word)), ballots.pool.spelling
    words = sparse.csr_array((WORD_SCALE * (ballots.word != NOTHING), (rows, ballots.word)), (len(rows), len(spelling)))
    table = sparse.hstack([sparse.csr_array(np.column_stack(list(features.values()))), words], format="csr")
    prior = np.array([EQUAL_WEIGHTS.get(name, 0) for name in features] + [0] * len(spelling))

    def weights_from(slots: Array) -> Array:
        used = np.flatnonzero((slots & (right != UNHEARD))[ballots.slot])
        return fit(table[used], ballots.slot[used], (ballots.word == right[ballots.slot])[used], prior, PENALTY)

    scores = np.zeros(len(rows))
    for fold in np.unique(folds):
        scores += (table @ weights_from(folds != fold)) * (folds == fold)[ballots.slot]
    weights = weights_from(folds >= 0)
    by_word = (WORD_SCALE * weights[len(features) :]).round(2).tolist()
    return Fitted(
        weights=dict(zip(features, weights.round(4).tolist())),
        word_weights={word: weight for word, weight in zip(spelling, by_word) if weight},
        held_out=log_probabilities(scores, ballots.slot, ballots.starts),
    )


def _calibrate(features: Mapping[str, Array], is_right: Array) -> dict[str, float]:
    """Logistic regression, as a logit in which each word stands against a candidate with no features."""
    table = np.zeros((2 * len(is_right), len(features)))
    table[::2] = np.column_stack(list(features.values()))
    slot, targets = np.arange(len(table)) // 2, np.column_stack([is_right, ~is_right]).ravel()
    return dict(zip(features, fit(table, slot, targets, np.zeros(len(features)), PENALTY).round(4).tolist()))


def learn_vote(
    references: Hypotheses, systems: Mapping[str, Hypotheses], scoring: Scoring, text: Sequence[Sequence[str]] = ()
) -> tuple[LearntVote, Hypotheses]:
    """The vote, and its cross-validated fusion of dev. `text` has sentences like those spoken, but not dev's own."""
    if not systems:
        raise UserError("a vote needs at least one system")
    dev = Ensemble(list(systems.values()), references, scoring)
    wers = dev.system_wers()
    limit = HOPELESS_FACTOR * wers.min() + HOPELESS_POINTS if len(references.words) >= LEAST_WORDS else np.inf
    order = [index for index in np.argsort(wers, kind="stable").tolist() if wers[index] <= limit]
    members = [dev.systems[index] for index in order]
    for member in members:
        refuse_odd_confidences(member)
    has_confidences, has_times = list(map(gives_confidences, members)), list(map(gives_times, members))
    ballots = Ballots(members, dev.said)
    right, folds = ballots.right_words(), _folds(ballots, references.speakers)
    is_right = ballots.word == right[ballots.slot]
    is_too_small = (is_right & ballots.voters.any(axis=1) & ~ballots.voters.all(axis=1)).sum() < LEAST_DISPUTES

    ngrams = {} if is_too_small else count_ngrams(map(scoring.words, evenly_spaced(text, MOST_SENTENCES)))
    features = evidence(ballots, has_confidences, has_times, ngrams)
    if is_too_small:
        equal = log_probabilities(weighted(features, EQUAL_WEIGHTS), ballots.slot, ballots.starts)
        fitted = Fitted(EQUAL_WEIGHTS, {}, equal)
    else:
        fitted = _fit(ballots, features, right, folds)
    if ngrams:
        plain_features = {name: values for name, values in features.items() if name != "context"}
        plain = _fit(ballots, plain_features, right, folds)
        if -fitted.held_out[is_right].sum() > -(1 - CONTEXT_GAIN) * plain.held_out[is_right].sum():
            fitted, features, ngrams = plain, plain_features, {}

    chosen = winners(fitted.held_out, ballots.slot, ballots.starts)
    about, is_word = about_winners(features, fitted.held_out, chosen), ballots.word[chosen] != NOTHING
    about_words = {name: values[is_word] for name, values in about.items()}
    calibration = {"odds": 1.0} if is_too_small else _calibrate(about_words, is_right[chosen[is_word]])
    fused = ballots.transcript(chosen, logistic(weighted(about, calibration)))
    fused = as_written(fused, [list(systems.values())[index] for index in order], scoring)
    vote = LearntVote(
        members=list(systems),
        merge_order=order,
        has_confidences=has_confidences,
        has_times=has_times,
        scoring=scoring,
        weights=fitted.weights,
        word_weights=fitted.word_weights,
        calibration=calibration,
        ngrams=dict(ngrams),
        has_equal_weights=bool(is_too_small),
        dev_wer=score(references, fused, scoring).wer,
    )
    return vote, fused
