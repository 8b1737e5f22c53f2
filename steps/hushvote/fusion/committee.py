"""Choosing any number of systems to fuse, and how they vote, on dev alone."""

from collections.abc import Sequence

import numpy as np

from hushvote.fusion.diversity import Contest, mean_wers
from hushvote.fusion.selection import tune_voting
from hushvote.fusion.voting import PAPER_VOTINGS, Voting


def choose_committee(dev: Sequence[Contest]) -> tuple[list[int], Voting]:
    order = np.argsort(mean_wers(dev), kind="stable")[:4]
    return order.tolist(), tune_voting(dev, order[None], PAPER_VOTINGS)
