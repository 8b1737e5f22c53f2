"""Applying the vote that a fusion's folder holds. Members come in the order of its choice.json."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hushvote.files import read_json
from hushvote.fusion.learnt import read_vote
from hushvote.fusion.rover import explain_rover, rover
from hushvote.fusion.voting import Slot, Voting
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.rewriting import as_scored, as_written
from hushvote.transcripts.scoring import Scoring

LEARNT_VOTE = "vote.json"


def by_nists_rule(members: Sequence[Hypotheses], scoring: Scoring, voting: Voting) -> Hypotheses:
    """On whole utterances, and on words as they are scored."""
    scored = [as_scored(each, scoring) for each in members]
    return as_written(rover(scored, voting, split=False, case_sensitive=True), members, scoring)


def is_vote(choice: Mapping[str, Any]) -> bool:
    return "voting" in choice or "equal_weights" in choice


def apply_vote(folder: Path, members: Sequence[Hypotheses]) -> Hypotheses:
    if (folder / LEARNT_VOTE).exists():
        return read_vote(folder / LEARNT_VOTE).fuse(members)
    choice = read_json(folder / "choice.json")
    return by_nists_rule(members, Scoring.from_stored(choice["scoring"]), Voting(**choice["voting"]))


def explain_vote(folder: Path, members: Sequence[Hypotheses], key: str, scoring: Scoring) -> list[Slot]:
    if (folder / LEARNT_VOTE).exists():
        return read_vote(folder / LEARNT_VOTE).explain(members, key)
    choice = read_json(folder / "choice.json")
    scored = [as_scored(each, scoring) for each in members]
    return explain_rover(scored, key, Voting(**choice["voting"]), choice.get("weights"))
