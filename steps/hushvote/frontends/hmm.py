"""The HMM paper's enhancer (Nilsson et al., section 5)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from hushvote.frontends.denoiser import DECIBELS_DOWN, Denoiser, OneOf, Within, setting
from hushvote.values import SNRS
lazy from hushvote.arrays import Array
lazy from hushvote.frontends.filters.hmm_wiener import enhance
lazy from hushvote.frontends.models import Models


@dataclass(frozen=True, kw_only=True)
class HmmFilter(Denoiser):
    method = "hmm"
    about = "the HMM paper's filter"
    features: str = setting(OneOf(("cepstra",)))
    a: float = setting(Within(0.01, 10))  # 1 filters magnitudes, 2 powers
    floor_db: float = setting(DECIBELS_DOWN)
    snrs: Sequence[float] = setting(Within(*SNRS, several=True))  # the values that g is chosen from, in dB
    posterior_weights: bool = setting(OneOf((True, False)))  # eq. 23 has the prior ones

    @property
    def hmm_features(self) -> str:
        return self.features

    @property
    def combined_at(self) -> Sequence[float]:
        return self.snrs

    @classmethod
    def filter(cls, pieces: Sequence[Array], variants: Sequence[Self], models: Models | None) -> Iterator[list[Array]]:
        assert models
        return enhance(pieces, variants, models)
