"""How a ROVER slot is decided."""

from dataclasses import dataclass

from hushvote.errors import UserError

METHODS = ("meth1", "maxconf", "avgconf", "maxconfa")  # NIST's program treats the last as maxconf


@dataclass(frozen=True)
class Voting:
    """A candidate scores alpha · its share of the votes + (1 − alpha) · its confidence by NIST's `method`."""

    method: str = "meth1"
    alpha: float = 1.0
    null_confidence: float = 0.0

    def __post_init__(self) -> None:
        if self.method not in METHODS or not 0 <= self.alpha <= 1:
            raise UserError(f"voting needs a method among {', '.join(METHODS)} and an alpha from 0 to 1")


@dataclass(frozen=True)
class Slot:
    """How one place in an utterance was decided. NULL is the empty string."""

    offered: list[str]  # by each member
    scores: dict[str, float]
    winner: str


BY_FREQUENCY = Voting()
PAPER_ALPHA = 0.7
# The fusion paper names neither its confidence method nor NULL's confidence, so dev chooses among these.
PAPER_VOTINGS = tuple(Voting(method, PAPER_ALPHA, tenths / 10) for method in METHODS[:3] for tenths in range(11))
