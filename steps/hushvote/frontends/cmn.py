"""The baseline leaves the sound as it is: every system's features have their cepstral mean removed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from hushvote.frontends.denoiser import Denoiser
lazy from hushvote.arrays import Array
lazy from hushvote.frontends.models import Models


@dataclass(frozen=True, kw_only=True)
class Unchanged(Denoiser):
    method = "cmn"
    about = "no denoising"

    @classmethod
    def filter(cls, pieces: Sequence[Array], variants: Sequence[Self], models: Models | None) -> Iterator[list[Array]]:
        return ([samples] * len(variants) for samples in pieces)
