"""A vote that dev has taught how far to trust each member, its confidences and each word."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from hushvote.arrays import Array
from hushvote.errors import UserError
from hushvote.files import read_text, write_text
from hushvote.fusion.ballots import Ballots
from hushvote.fusion.evidence import evidence, log_odds, weighted
from hushvote.fusion.logit import log_probabilities, winners
from hushvote.fusion.rover import refuse_odd_confidences, without_alternatives
from hushvote.fusion.voting import Slot
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.rewriting import as_scored, as_written
from hushvote.transcripts.scoring import Scoring

FORMAT = 1


def gives_confidences(system: Hypotheses) -> bool:
    return not np.isnan(system.numbers[:, 2]).all()


def gives_times(system: Hypotheses) -> bool:
    return bool(system.words) and system.timed and system.has_word_times


def about_winners(features: Mapping[str, Array], logs: Array, chosen: Array) -> dict[str, Array]:
    """What a confidence rests on. A slot's probabilities alone do not know that all of its candidates may be wrong."""
    own = {name: values[chosen] for name, values in features.items()}
    return own | {"odds": log_odds(np.exp(logs[chosen]), 1e-4), "constant": np.full(len(chosen), 4.0)}


def logistic(scores: Array) -> Array:
    return (1 + np.tanh(scores / 2)) / 2


@dataclass(frozen=True, kw_only=True, repr=False)
class LearntVote:
    members: list[str]  # in the order in which they were given
    merge_order: list[int]  # best first; the lists and the members' weights below are in this order
    has_confidences: list[bool]
    has_times: list[bool]
    scoring: Scoring
    weights: dict[str, float]
    word_weights: dict[str, float]
    calibration: dict[str, float]
    ngrams: dict[str, int]
    has_equal_weights: bool  # dev was too small to learn from
    dev_wer: float  # cross-validated

    def __repr__(self) -> str:
        return f"<a vote of {', '.join(self.members)}, with a cross-validated dev WER of {self.dev_wer:.2f}>"

    @property
    def left_out(self) -> list[str]:
        """The members that were hopeless on dev."""
        return [name for index, name in enumerate(self.members) if index not in self.merge_order]

    def save(self, path: Path | str) -> None:
        write_text(Path(path), json.dumps({"hushvote_vote": FORMAT} | asdict(self), indent=1, ensure_ascii=False))

    def in_own_order(self, systems: Mapping[str, Hypotheses]) -> list[Hypotheses]:
        """By their names if those are the members' names, and else as they come."""
        if len(systems) != len(self.members):
            raise UserError(f"the vote has the members {', '.join(self.members)}, but got {len(systems)} systems")
        if set(systems) == set(self.members):
            return [systems[name] for name in self.members]
        for name, member in zip(systems, self.members):
            if name != member and name in self.members:
                raise UserError(f"{name} is in the place of {member}; give them as {', '.join(self.members)}")
        return list(systems.values())

    def _count(self, systems: Sequence[Hypotheses]) -> tuple[Ballots, dict[str, Array], Array]:
        """With the candidates' features and log probabilities."""
        members = without_alternatives([as_scored(systems[index], self.scoring) for index in self.merge_order])
        for member, confidences, times in zip(members, self.has_confidences, self.has_times):
            refuse_odd_confidences(member)
            if member.words and confidences and not gives_confidences(member):
                raise UserError(f"{member.name} has no confidences, and the vote was learnt with them")
            if member.words and times and not gives_times(member):
                raise UserError(f"{member.name} has no word times, and the vote was learnt with them")
        ballots = Ballots(members)
        features = evidence(ballots, self.has_confidences, self.has_times, self.ngrams)
        by_word = np.array([self.word_weights.get(word, 0.0) for word in ballots.pool.spelling])
        scores = weighted(features, self.weights) + by_word[ballots.word]
        return ballots, features, log_probabilities(scores, ballots.slot, ballots.starts)

    def fuse(self, systems: Sequence[Hypotheses]) -> Hypotheses:
        """The winning words as their members wrote them, each with the chance that it is right."""
        ballots, features, logs = self._count(systems)
        chosen = winners(logs, ballots.slot, ballots.starts)
        confidences = logistic(weighted(about_winners(features, logs, chosen), self.calibration))
        return as_written(
            ballots.transcript(chosen, confidences), [systems[index] for index in self.merge_order], self.scoring
        )

    def explain(self, systems: Sequence[Hypotheses], key: str) -> list[Slot]:
        """One utterance's slots, with each candidate's probability."""
        ballots, _, logs = self._count([each.with_words({key: each.words_of(key)}) for each in systems])
        spelling, slots = ballots.pool.spelling, []
        for slot, winner in enumerate(winners(logs, ballots.slot, ballots.starts)):
            by_member = {member: spelling[word] for member, word in zip(self.merge_order, ballots.words[slot])}
            offered = [by_member.get(member, "(left out)") for member in range(len(self.members))]
            shown = np.flatnonzero((ballots.slot == slot) & ballots.voters.any(axis=1)).tolist()
            chances = {spelling[ballots.word[each]]: float(np.exp(logs[each])) for each in [*shown, winner]}
            slots.append(Slot(offered, chances, spelling[ballots.word[winner]]))
        return slots


def read_vote(path: Path | str) -> LearntVote:
    text = read_text(Path(path))
    try:
        stored = json.loads(text)
        if (version := stored.pop("hushvote_vote")) <= FORMAT:
            vote = LearntVote(**stored | {"scoring": Scoring.from_stored(stored["scoring"])})
            vote.fuse([Hypotheses.of({})] * len(vote.members))  # finds what does not fit together
            return vote
    except ValueError, KeyError, TypeError, AttributeError, IndexError:
        raise UserError(f"{path} is not a vote that hushvote saved") from None
    raise UserError(f"{path} is a vote in format {version}, from a later hushvote; upgrade to use it")
