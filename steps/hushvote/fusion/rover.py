"""ROVER over several systems' hypotheses, joined by utterance id."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from hushvote.arrays import Array
from hushvote.errors import UserError
from hushvote.fusion.network import LONGEST, NULL, build_network, fuse_stretches, score_of
from hushvote.fusion.pauses import cut_at_pauses
from hushvote.fusion.pieces import cut_where_agreed
from hushvote.fusion.voting import BY_FREQUENCY, METHODS, Slot, Voting
from hushvote.transcripts.ctm import NO_CONFIDENCE
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.matching import check_ids, on_common_ids
from hushvote.transcripts.rewriting import resolved
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.words import fold

LARGEST_CONFIDENCE = 1.05  # Kaldi's can be a little above 1


def refuse_odd_confidences(system: Hypotheses) -> None:
    if (largest := np.nanmax(system.numbers[:, 2], initial=0)) > LARGEST_CONFIDENCE:
        raise UserError(
            f"{system.name} has confidences above 1, up to {largest:g}; if they are percentages, divide by 100"
        )


def rule_for(voting: Voting, systems: Iterable[Hypotheses]) -> tuple[int, float, float]:
    """The voting as the compiled code takes it, once it is clear that the systems allow it."""
    for system in systems if voting.alpha < 1 else ():
        if not system.has_confidences:
            raise UserError(f"{system.name} has words without a confidence, so it can only vote with alpha 1")
        refuse_odd_confidences(system)
    return METHODS.index(voting.method), float(voting.alpha), float(voting.null_confidence)


def without_alternatives(systems: Sequence[Hypotheses]) -> list[Hypotheses]:
    """A system with alternatives offers those that are nearest to the other systems' fusion."""
    plain = [system for system in systems if not system.segments]
    if len(plain) == len(systems):
        return plain
    guide = rover(plain or [replace(each, segments={}) for each in systems], case_sensitive=True)
    return [resolved(system, guide) for system in systems]


class Pool:
    """Systems' words in shared arrays, numbered from 1. An utterance that a system lacks counts as empty."""

    def __init__(
        self, systems: Sequence[Hypotheses], keys: Iterable[str] | None = None, *, fold_case: bool = False
    ) -> None:
        self.systems = systems
        self.keys = list(keys if keys is not None else sorted({key for system in systems for key in system.spans}))
        self.numbering: dict[str, int] = {}
        every_word = list(itertools.chain.from_iterable(system.words for system in systems))
        self.spelling = [""]  # by number
        numbers = {word: self.number(word, fold_case=fold_case) for word in dict.fromkeys(every_word)}
        self.words = np.fromiter(map(numbers.__getitem__, every_word), np.uint32).astype(np.int32)
        self.numbers = np.concatenate([system.numbers for system in systems])
        self.numbers[:, 2] = np.nan_to_num(self.numbers[:, 2], nan=NO_CONFIDENCE).astype(np.float32)
        offsets = np.cumsum([0, *(len(system.words) for system in systems)])[:-1, None]
        spans = [[system.spans.get(key, (0, 0)) for system in systems] for key in self.keys]
        self.spans = np.array(spans, np.int64).reshape(len(self.keys), len(systems), 2) + offsets

    def number(self, word: str, *, fold_case: bool = False) -> int:
        key = fold(word) if fold_case else word
        if key not in self.numbering:
            self.numbering[key] = len(self.spelling)
            self.spelling.append(word.replace("İ", "i").lower() if fold_case else word)
        return self.numbering[key]

    def transcript(self, utterances: Array, words: Array, numbers: Array) -> Hypotheses:
        """A fusion, from each word's utterance and number."""
        bounds = np.searchsorted(utterances, np.arange(len(self.keys) + 1)).tolist()
        channels = {key: channel for system in reversed(self.systems) for key, channel in system.channels.items()}
        spelt = [self.spelling[word] for word in words.tolist()]
        return Hypotheses(dict(zip(self.keys, itertools.pairwise(bounds))), spelt, numbers, channels, "the fusion")


def explain_rover(
    systems: Sequence[Hypotheses], key: str, voting: Voting, weights: Sequence[float] | None
) -> list[Slot]:
    """One utterance's slots, as `rover` decides them without splitting."""
    pool, rule = Pool(systems, [key]), rule_for(voting, systems)
    votes, firsts = np.array(weights or [1.0] * len(systems), float), pool.spans[0, :, 0].copy()
    network = build_network(pool.spans[0], pool.words, pool.numbers, False)
    winners, _ = fuse_stretches(pool.spans, pool.words, pool.numbers, votes, rule, False)
    slots = []
    for entries, winner in zip(network, winners[:, 1]):
        offered = [NULL if entry == NULL else int(pool.words[first + entry]) for first, entry in zip(firsts, entries)]
        scores = {
            pool.spelling[max(word, 0)]: score_of(word, entries, firsts, pool.words, pool.numbers, votes, rule)
            for word in offered
        }
        slots.append(Slot([pool.spelling[max(word, 0)] for word in offered], scores, pool.spelling[max(winner, 0)]))
    return slots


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
    pool = Pool(without_alternatives(systems), fold_case=not case_sensitive)
    if split and not untimed:
        spans, owners = cut_at_pauses(pool.spans, pool.numbers)
    else:
        spans, owners = pool.spans, np.arange(len(pool.spans))
    spans, stretches = cut_where_agreed(spans, pool.words, LONGEST)
    owners = owners[stretches]

    winners, means = fuse_stretches(spans, pool.words, pool.numbers, votes, rule_for(voting, systems), by_time)
    spoken = winners[:, 1] != NULL
    if untimed:
        means[:, :2] = np.nan
    means[means[:, 2] == NO_CONFIDENCE, 2] = np.nan
    return pool.transcript(owners[winners[spoken, 0]], winners[spoken, 1], means[spoken])


def matched_among(
    systems: Sequence[Hypotheses], scoring: Scoring, *, strict: bool = False
) -> tuple[list[Hypotheses], list[str]]:
    """Users' transcripts on common ids, and notices about them. Those that cannot be fused are refused."""
    systems, notices = on_common_ids(systems), []
    holders = Counter(key for system in systems for key in system.spans)
    for system in systems:
        others = [key for key, count in holders.items() if count > (key in system.spans)]
        notices += check_ids(system, others, "the other inputs", strict=strict) if others else []
    scoring.check(systems)
    return systems, notices
