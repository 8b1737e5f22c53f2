"""Choosing what to fuse by WER and diversity (Kumar et al., section 4), without test references."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.stats import pearsonr, spearmanr

from hushvote.arrays import Array, seeded
from hushvote.errors import UserError
from hushvote.fusion.diversity import Ensemble, fuse_conditions, mean_distances, mean_wers, pairwise_diversity
from hushvote.fusion.rover import matched_among, rover
from hushvote.fusion.voting import BY_FREQUENCY, PAPER_VOTINGS, Voting
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.wer import matched

MOST_FUSED = 10_000  # subsets; beyond that, pairwise distances make a shortlist
BEAM = 20_000
VOTING_SAMPLE = 40  # subsets on which the voting is tuned


def fit_gamma(system_wers: Array, subsets: Array, diversities: Array, fused_wers: Array) -> float:
    """Least squares for eq. 1: fused WER ≈ average WER − γ · diversity."""
    gains = system_wers[subsets].mean(axis=1) - fused_wers
    return float(diversities @ gains / (diversities @ diversities or 1))


def predict(system_wers: Array, subsets: Array, gamma: float, diversities: Array) -> Array:
    """The right side of eq. 1."""
    return system_wers[subsets].mean(axis=1) - gamma * diversities


def in_merge_order(subsets: Array, dev_wers: Array) -> Array:
    """Each row by rising dev WER, since the earlier system wins ties."""
    order = np.argsort(dev_wers, kind="stable")
    return order[np.sort(np.argsort(order)[subsets], axis=1)]


def drawn_subsets(dev_wers: Array, size: int, count: int) -> Array:
    return in_merge_order(seeded("subsets").random((count, len(dev_wers))).argsort(axis=1)[:, :size], dev_wers)


def correlations(estimates: Array, truth: Array) -> dict[str, float | None]:
    """Pearson's and Spearman's; None where either side is constant."""
    varies = np.ptp(estimates) > 1e-9 and np.ptp(truth) > 1e-9
    tests = {"pearson": pearsonr, "spearman": spearmanr}
    return {name: float(test(estimates, truth).statistic) if varies else None for name, test in tests.items()}


def tune_voting(dev: Sequence[Ensemble], subsets: Array) -> Voting:
    return min(PAPER_VOTINGS, key=lambda voting: fuse_conditions(dev, subsets, voting).wer.mean())


def best_by_pairs(system_wers: Array, distances: Array, gamma: float, size: int, keep: int) -> Array:
    """The `keep` subsets that pairwise diversity ranks best, by a beam search that adds one system at a time."""
    systems, pair_weight = len(system_wers), 2 * gamma / max(size * (size - 1), 1)
    subsets, costs = np.empty((1, 0), np.int64), np.zeros(1)
    for members in range(1, size + 1):
        extended = costs[:, None] + system_wers / size - pair_weight * distances[subsets].sum(axis=1)
        np.put_along_axis(extended, subsets, np.inf, axis=1)
        # A subset is reached once through each of its members.
        count = min(BEAM * members, len(subsets) * (systems - members + 1))
        best = np.argsort(extended, axis=None, kind="stable")[:count]
        grown = np.sort(np.column_stack([subsets[best // systems], best % systems]), axis=1)
        first = np.sort(np.unique(grown, axis=0, return_index=True)[1])[:BEAM]
        subsets, costs = grown[first], extended.ravel()[best[first]]
    return subsets[:keep]


def candidates(
    dev: Sequence[Ensemble], test: Sequence[Ensemble], size: int, voting: Voting, most: int = MOST_FUSED
) -> Array:
    """The subsets to fuse exactly, in merge order: all of them if there are at most `most`.

    Otherwise half are drawn at random, to fit γ on, and the rest are the best by pairwise diversity.
    """
    wers = mean_wers(dev)
    if math.comb(len(wers), size) <= most:
        return in_merge_order(np.array(list(itertools.combinations(range(len(wers)), size))), wers)
    drawn = drawn_subsets(wers, size, most // 2)
    sample = drawn[:1000]
    diversities = pairwise_diversity(mean_distances(dev), sample)
    gamma = fit_gamma(wers, sample, diversities, fuse_conditions(dev, sample, voting).wer)
    shortlist = in_merge_order(best_by_pairs(wers, mean_distances(test), gamma, size, most // 2), wers)
    return np.unique(np.concatenate([shortlist, drawn]), axis=0)


def voting_for(dev: Sequence[Ensemble], test: Sequence[Ensemble], size: int) -> Voting:
    """Systems without confidences vote by frequency."""
    if all(system.has_confidences for ensemble in (*dev, *test) for system in ensemble.systems):
        return tune_voting(dev, drawn_subsets(mean_wers(dev), size, VOTING_SAMPLE))
    return BY_FREQUENCY


@dataclass(frozen=True)
class Choice:
    members: list[str]  # in merge order
    voting: Voting
    gamma: float
    predicted_wer: float


def select_subset(
    references: Hypotheses,
    dev: Mapping[str, Hypotheses],
    test: Mapping[str, Hypotheses] | None,
    size: int,
    scoring: Scoring,
) -> tuple[Choice, Hypotheses, list[str]]:
    """The paper's HDδ2 for users' systems: eq. 1 with dev WERs, and diversity on test if given.

    Also gives the picked systems' fusion there, and notices about the inputs.
    """
    if not 1 <= size <= len(dev):
        raise UserError(f"cannot choose {size} of {len(dev)} systems")
    references, systems, notices = matched(references, list(dev.values()), scoring, strict=True)
    on_dev = on_test = Ensemble(systems, references, scoring)
    if test is not None:
        if missing := [name for name in dev if name not in test]:
            raise UserError(f"{missing[0]} is among the dev systems, but not among those for test")
        systems, more_notices = matched_among([test[name] for name in dev], scoring, strict=True)
        on_test, notices = Ensemble(systems, None, scoring), notices + more_notices
    voting = voting_for([on_dev], [on_test], size)
    subsets = candidates([on_dev], [on_test], size, voting)
    wers, fused = on_dev.system_wers(), on_dev.fuse(subsets, voting)
    gamma = fit_gamma(wers, subsets, fused.diversity, fused.wer)
    predicted = predict(wers, subsets, gamma, (fused if test is None else on_test.fuse(subsets, voting)).diversity)
    picked = subsets[predicted.argmin()]
    choice = Choice([list(dev)[index] for index in picked], voting, gamma, max(float(predicted.min()), 0))
    return choice, rover([on_test.systems[index] for index in picked], voting, split=False), notices
