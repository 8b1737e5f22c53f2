"""How Kaldi's models are trained and decoded, as plain values that planning can hold."""

from dataclasses import dataclass
from enum import Enum, auto


class Training(Enum):
    MONOPHONES = auto()
    DELTAS = auto()
    LDA_MLLT = auto()
    SPEAKER_ADAPTIVE = auto()


@dataclass(frozen=True)
class Search:
    lm_weight: float  # 1 / the acoustic scale
    beam: float
    max_active: int


@dataclass(frozen=True)
class FirstPasses:
    """Best-path passes, each followed by fMLLR."""

    count: int
    search: Search
    stride: int  # frames that share their likelihoods


@dataclass(frozen=True)
class LatticePass:
    search: Search
    lattice_beam: float
