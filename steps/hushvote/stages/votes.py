"""Applying the vote that a fusion's folder holds."""

from collections.abc import Sequence
from pathlib import Path

from hushvote.files import read_json
from hushvote.fusion.rover import explain_rover
from hushvote.fusion.voting import Slot, Voting
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.rewriting import as_scored
from hushvote.transcripts.scoring import Scoring


def explain_vote(folder: Path, members: Sequence[Hypotheses], key: str, scoring: Scoring) -> list[Slot]:
    choice = read_json(folder / "choice.json")
    return explain_rover(
        [as_scored(each, scoring) for each in members], key, Voting(**choice["voting"]), choice.get("weights")
    )
