"""The HMM front-end taken further: adapted models, smoothed posteriors, and each pair's own gain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from hushvote.frontends.denoiser import DECIBELS_DOWN, Denoiser, OneOf, Within, setting
lazy from hushvote.arrays import Array
lazy from hushvote.frontends.filters.mmse import enhance
lazy from hushvote.frontends.models import Models


@dataclass(frozen=True, kw_only=True)
class HmmMmse(Denoiser):
    method = "hmm-mmse"
    about = "our MMSE extension of the HMM paper's filter"
    work = 0.015
    features: str = setting(OneOf(("mel", "fine")))
    scale: float = setting(Within(0.01, 10))  # on the log densities
    floor_db: float = setting(DECIBELS_DOWN)
    smoothing: float = setting(Within(0, 0.5), 0)  # the weight of each neighbouring frame's log gain
    # 0 takes each pair's mean log gain; 1 corrects it fully for the frame's own deviation.
    detail: float = setting(Within(0, 10), 0)
    # If set, the pairs' Wiener gains to this power are averaged, and not their log gains.
    wiener_power: float | None = setting(Within(0, 10), None)
    bandwidth: float | None = setting(Within(100, 400_000), None)  # Hz; if not set, it is found from the sound

    @property
    def hmm_features(self) -> str:
        return self.features

    @classmethod
    def filter(cls, pieces: Sequence[Array], variants: Sequence[Self], models: Models | None) -> Iterator[list[Array]]:
        assert models
        return enhance(pieces, variants, models)
