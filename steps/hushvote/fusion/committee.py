"""Choosing any number of systems to fuse, with their order and weights, on dev alone."""

from collections.abc import Sequence

import numpy as np

from hushvote.fusion.diversity import Ensemble, fuse_conditions, mean_wers
from hushvote.fusion.selection import in_merge_order
from hushvote.fusion.voting import Voting

# Frozen, as tuning it within a run did worse on held-out dev speakers.
VOTING = Voting("maxconf", 0.5, 0.7)
MOST_MEMBERS = 7
TOLERANCE = 1.02  # a larger committee that is this close on dev is the safer one


def choose_committee(dev: Sequence[Ensemble]) -> tuple[list[int], list[float]]:
    """Members in merge order, and their vote weights, which fall as their dev WER rises.

    From the best two systems, it adds whichever one makes the best fusion.
    """
    wers = mean_wers(dev)
    weights = ((wers.min() + 0.1) / (wers + 0.1)).round(3)
    members = np.argsort(wers, kind="stable")[:2].tolist()
    tried = [(wers.min(), members[:1])]
    while len(members) < min(MOST_MEMBERS, len(wers)):
        grown = in_merge_order(
            np.array([[*members, other] for other in range(len(wers)) if other not in members]), wers
        )
        fused = fuse_conditions(dev, grown, VOTING, weights).wer
        members = grown[fused.argmin()].tolist()
        tried.append((fused.min(), members))
    chosen = [members for wer, members in tried if wer <= TOLERANCE * min(tried)[0]][-1]
    return chosen, weights[chosen].tolist()
