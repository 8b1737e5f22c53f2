"""The one way to run front-ends."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from hushvote.arrays import Array
from hushvote.frontends.denoiser import Denoiser, Speaker
from hushvote.frontends.models import Models


def added_back(enhanced: Array, noisy: Array, share: float) -> Array:
    return enhanced + share * (noisy - enhanced) if share else enhanced


def enhance_speakers(
    speakers: Iterable[Speaker], variants: Sequence[Denoiser], models: Models | None, scratch: Path | None = None
) -> Iterator[list[Speaker]]:
    """For each speaker, a version under each variant. The variants are of one method, and share the models."""
    noisy: Iterable[Speaker] = itertools.repeat({})
    if any(variant.add_back for variant in variants):
        speakers, noisy = itertools.tee(speakers)
    for versions, original in zip(type(variants[0]).versions(speakers, variants, models, scratch), noisy):
        yield [
            {key: added_back(version[key], original[key], variant.add_back) for key in version}
            if variant.add_back
            else version
            for version, variant in zip(versions, variants)
        ]


def enhance(utterances: Sequence[Array], denoiser: Denoiser, models: Models | None) -> list[Array]:
    """One speaker's utterances."""
    ((enhanced,),) = enhance_speakers([dict(zip(map(str, itertools.count()), utterances))], [denoiser], models)
    return list(enhanced.values())
