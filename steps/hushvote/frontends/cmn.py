"""The baseline leaves the sound as it is: every system's features have their cepstral mean removed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hushvote.arrays import Array


@dataclass(frozen=True)
class Settings:
    pass


def enhance(utterances: Sequence[Array], variants: Sequence[Settings], models: None) -> Iterator[list[Array]]:
    return ([samples] * len(variants) for samples in utterances)
