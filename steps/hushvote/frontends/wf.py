"""WF: a Wiener filter with the decision-directed a-priori SNR."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from hushvote.frontends.denoiser import DECIBELS_DOWN, SECONDS, Denoiser, Within, setting
lazy from hushvote.arrays import Array
lazy from hushvote.frontends.filters.wiener import enhance
lazy from hushvote.frontends.models import Models


@dataclass(frozen=True, kw_only=True)
class Wiener(Denoiser):
    method = "wf"
    about = "a Wiener filter"
    past: float = setting(Within(0, 1))  # the weight of the last frame's estimate in the a-priori SNR
    floor_db: float = setting(DECIBELS_DOWN)
    noise_seconds: float = setting(SECONDS)  # the noise tracker's time constant

    @classmethod
    def filter(cls, pieces: Sequence[Array], variants: Sequence[Self], models: Models | None) -> Iterator[list[Array]]:
        return enhance(pieces, variants)
