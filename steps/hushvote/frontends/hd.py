"""HD: the fusion paper's denoiser (Kumar et al., section 2)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from hushvote.frontends.denoiser import Denoiser, Within, setting
lazy from hushvote.arrays import Array
lazy from hushvote.frontends.filters.harmonic_decomposition import enhance
lazy from hushvote.frontends.models import Models


@dataclass(frozen=True, kw_only=True)
class HarmonicDecomposition(Denoiser):
    method = "hd"
    about = "harmonic decomposition (HD)"
    vsm: int = setting(Within(1, 100_000, whole=True))  # the minimum's window, in frames
    nfl: float = setting(Within(0, 100))  # the noise's floor, as a share of the residual
    rfs: float = setting(Within(0, 100))  # noise reduction factor in speech frames
    nsa: float = setting(Within(0, 100))  # share of the noise that is added back

    @property
    def parameters(self) -> dict[str, float]:
        return {"vsm": self.vsm, "nfl": self.nfl, "rfs": self.rfs, "nsa": self.nsa}

    @classmethod
    def filter(cls, pieces: Sequence[Array], variants: Sequence[Self], models: Models | None) -> Iterator[list[Array]]:
        return enhance(pieces, variants)
