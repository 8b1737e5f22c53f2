"""SS: power spectral subtraction with Berouti's over-subtraction and spectral floor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from hushvote.frontends.denoiser import DECIBELS_DOWN, SECONDS, Denoiser, Within, setting
lazy from hushvote.arrays import Array
lazy from hushvote.frontends.filters.subtraction import enhance
lazy from hushvote.frontends.models import Models


@dataclass(frozen=True, kw_only=True)
class Subtraction(Denoiser):
    method = "ss"
    about = "spectral subtraction"
    over_subtraction: float = setting(Within(0, 100))  # at a frame SNR of 0 dB; it falls to 1 at 20 dB
    floor_db: float = setting(DECIBELS_DOWN)  # against the noise
    noise_seconds: float = setting(SECONDS)  # the noise tracker's time constant

    @classmethod
    def filter(cls, pieces: Sequence[Array], variants: Sequence[Self], models: Models | None) -> Iterator[list[Array]]:
        return enhance(pieces, variants)
