"""How Kaldi's models are trained and decoded, as plain values that planning can hold."""

from dataclasses import dataclass
from enum import Enum, auto


class Training(Enum):
    MONOPHONES = auto()
    DELTAS = auto()
    LDA_MLLT = auto()
    SPEAKER_ADAPTIVE = auto()


@dataclass(frozen=True)
class Size:
    """A model's leaves and Gaussians, as shares of those given, or else of those that suit the hours of speech."""

    given: tuple[int, int] | None
    shares: tuple[float, float] = (1, 1)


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
    stride: float  # they search one frame in so many
    gaussians: float  # the share of the model's that they use
    silence_weight: float  # how much a frame of silence counts in fMLLR


@dataclass(frozen=True)
class LatticePass:
    search: Search
    lattice_beam: float
