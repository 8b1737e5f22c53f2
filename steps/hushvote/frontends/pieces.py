"""Taking utterances of any length through a front-end that expects short ones."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from hushvote.arrays import Array
from hushvote.audio.level import offset_of
from hushvote.audio.source import RATE

PIECE, OVERLAP = 20 * RATE, RATE // 2  # long recordings go through in pieces, which bounds memory
GROUP = 120 * RATE  # about as much as a front-end is handed at once
SHORTEST = RATE // 10  # less than this says nothing about its noise, and passes unchanged


def _spans(length: int) -> list[slice]:
    pieces = math.ceil(length / PIECE)
    cuts = [length * index // pieces for index in range(pieces + 1)] if length else []
    return [slice(start, end + OVERLAP) for start, end in itertools.pairwise(cuts)]


def _groups(pieces: list[Array]) -> Iterable[list[Array]]:
    total = sum(map(len, pieces))
    count, position = math.ceil(total / GROUP), 0
    groups: dict[int, list[Array]] = {}
    for piece in pieces:
        groups.setdefault(position * count // total, []).append(piece)
        position += len(piece)
    return groups.values()


def _has_sound(piece: Array) -> bool:
    return len(piece) >= SHORTEST and bool(np.ptp(piece))


def in_pieces(
    utterances: Sequence[Array], variants: int, denoise: Callable[[list[Array]], Iterator[list[Array]]]
) -> Iterator[list[Array]]:
    """For each of one speaker's utterances, its `variants` versions, which `denoise` gives for each piece."""
    pieces = [samples[span] for samples in utterances for span in _spans(len(samples)) if _has_sound(samples[span])]
    offsets = list(map(offset_of, pieces))  # a denoiser would take one for a loud noise
    centred = [piece - offset if offset else piece for piece, offset in zip(pieces, offsets)]
    results = itertools.chain.from_iterable(map(denoise, _groups(centred)))
    enhanced = ([part + offset if offset else part for part in parts] for parts, offset in zip(results, offsets))

    fade = np.linspace(0, 1, OVERLAP, dtype=np.float32)
    for samples in utterances:
        versions = [np.empty_like(samples) for _ in range(variants)]
        for span in _spans(len(samples)):
            parts = next(enhanced) if _has_sound(samples[span]) else [samples[span]] * variants
            shared = OVERLAP if span.start else 0
            for version, part in zip(versions, parts):
                target = version[span]
                target[:shared] += fade[:shared] * (part[:shared] - target[:shared])
                target[shared:] = part[shared:]
        yield versions
