"""ROVER over several systems' hypotheses, joined by utterance id."""

import itertools
import string
from collections.abc import Iterable, Sequence

import numpy as np

from hushvote.arrays import Array
from hushvote.errors import UserError
from hushvote.fusion.ctm import Hypotheses
from hushvote.fusion.network import LONGEST, NULL, build_network, fuse_stretches
from hushvote.fusion.pauses import cut_at_pauses
from hushvote.fusion.voting import BY_FREQUENCY, METHODS, Voting

ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Pool:
    """Systems' words in shared arrays, numbered from 1. An utterance that a system lacks counts as empty."""

    def __init__(
        self, systems: Sequence[Hypotheses], keys: Iterable[str] | None = None, *, fold_case: bool = False
    ) -> None:
        self.systems = systems
        self.keys = list(keys if keys is not None else sorted({key for system in systems for key in system.spans}))
        self.numbering: dict[str, int] = {}
        every_word = list(itertools.chain.from_iterable(system.words for system in systems))
        spellings = {
            word: self.number(word.translate(ASCII_LOWER) if fold_case else word) for word in dict.fromkeys(every_word)
        }
        self.words = np.fromiter(map(spellings.__getitem__, every_word), np.uint32).astype(np.int32)
        self.numbers = np.concatenate([system.numbers for system in systems])
        self.numbers[:, 2] = self.numbers[:, 2].astype(np.float32)
        offsets = np.cumsum([0, *(len(system.words) for system in systems)])[:-1, None]
        spans = [[system.spans.get(key, (0, 0)) for system in systems] for key in self.keys]
        self.spans = np.array(spans, np.int64).reshape(len(self.keys), len(systems), 2) + offsets

    def number(self, word: str) -> int:
        return self.numbering.setdefault(word, len(self.numbering) + 1)

    def rule(self, voting: Voting) -> tuple[int, float, float]:
        """The voting as the compiled code takes it, once it is clear that the systems allow it."""
        for system in self.systems:
            if voting.alpha < 1 and not system.has_confidences:
                raise UserError(f"{system.name} has words without a confidence, so it can only vote with alpha 1")
        return METHODS.index(voting.method), float(voting.alpha), float(voting.null_confidence)

    def refuse_too_long(self, spans: Array, owners: Array) -> None:
        lengths = (spans[..., 1] - spans[..., 0]).max(axis=1, initial=0)
        if lengths.max(initial=0) > LONGEST:
            key = self.keys[owners[lengths.argmax()]]
            raise UserError(f"{key} has {lengths.max()} words without a shared pause; the limit is {LONGEST}")

    def slots(self, key: str, voting: Voting, weights: Sequence[float]) -> list[tuple[list[str], str]]:
        """One utterance's network: each slot's word from every system, and its winner. NULL is the empty string."""
        spans, spelling = self.spans[self.keys.index(key)], ["", *self.numbering]
        network = build_network(spans, self.words, self.numbers, False)
        winners, _ = fuse_stretches(
            spans[None], self.words, self.numbers, np.array(weights, float), self.rule(voting), False
        )
        entries = np.where(network == NULL, 0, np.append(self.words, 0)[spans[:, 0] + network])
        return [
            ([spelling[word] for word in slot], spelling[max(winner, 0)])
            for slot, winner in zip(entries, winners[:, 1])
        ]


def rover(
    systems: Sequence[Hypotheses],
    voting: Voting = BY_FREQUENCY,
    *,
    weights: Sequence[float] | None = None,
    by_time: bool = False,
    split: bool = True,
    case_sensitive: bool = False,
) -> Hypotheses:
    """Fuse the systems in the order given, which decides ties.

    With `split`, recordings that have times are cut at shared pauses first. `by_time` aligns on times, not on words.
    """
    votes = np.ones(len(systems)) if weights is None else np.array(weights, float)
    if not systems or votes.shape != (len(systems),) or not (np.isfinite(votes) & (votes > 0)).all():
        raise UserError("ROVER needs at least one system, and one positive weight for each")
    untimed = [system.name for system in systems if not system.timed]
    if by_time and untimed:
        raise UserError(f"{untimed[0]} has no times to align by")
    pool = Pool(systems, fold_case=not case_sensitive)
    if split and not untimed:
        spans, owners = cut_at_pauses(pool.spans, pool.numbers)
    else:
        spans, owners = pool.spans, np.arange(len(pool.spans))
    pool.refuse_too_long(spans, owners)

    winners, means = fuse_stretches(spans, pool.words, pool.numbers, votes, pool.rule(voting), by_time)
    spoken, spelling = winners[:, 1] != NULL, ["", *pool.numbering]
    if untimed:
        means[:, :2] = np.nan
    bounds = np.searchsorted(owners[winners[spoken, 0]], np.arange(len(pool.keys) + 1)).tolist()
    channels = {key: channel for system in reversed(systems) for key, channel in system.channels.items()}
    words = [spelling[word] for word in winners[spoken, 1].tolist()]
    return Hypotheses(dict(zip(pool.keys, itertools.pairwise(bounds))), words, means[spoken], channels, "the fusion")
