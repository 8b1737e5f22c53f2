"""Finding sound that two sets share, such as test utterances that are also trained on."""

import itertools
import math
import os
from collections.abc import Iterator, Mapping, Sequence

from hushvote.corpora.corpus import Utterance

TOUCHING = 0.5  # seconds by which neighbouring segments may overlap


def _stretches(sets: Mapping[str, Sequence[Utterance]]) -> Iterator[list[tuple[str, Utterance]]]:
    """For each recording, its utterances with their set, in order of time."""
    recordings: dict[object, list[tuple[str, Utterance]]] = {}
    for name, utterances in sets.items():
        for each in utterances:
            source = each.source
            recording = source.command or os.path.realpath(source.path), source.offset, source.channel, source.speed
            recordings.setdefault(recording, []).append((name, each))
    return (sorted(group, key=lambda pair: pair[1].source.start) for group in recordings.values())


def _problem(first_set: str, first: Utterance, second_set: str, second: Utterance) -> str:
    return (
        f"{second.place}: {second_set}'s {second.id} is the same sound as {first_set}'s {first.id}; "
        "no set may hold another's sound, or the WERs would be too low"
    )


def shared_recordings(sets: Mapping[str, Sequence[Utterance]]) -> Iterator[str]:
    """Problems that show without opening any audio: the same file, or overlapping segments of one."""
    for group in _stretches(sets):
        latest: dict[str, tuple[float, Utterance]] = {}  # by set: the utterance that ends last so far
        for name, each in group:
            end = each.source.end or math.inf
            for other, (other_end, earlier) in latest.items():
                if other != name and min(end, other_end) - each.source.start > min(
                    TOUCHING, (end - each.source.start) / 2
                ):
                    yield _problem(other, earlier, name, each)
            if end > latest.get(name, (0,))[0]:
                latest[name] = end, each


def shared_copies(sets: Mapping[str, Sequence[tuple[Utterance, str]]]) -> Iterator[str]:
    """Problems among utterances that come with a digest of their samples. Those without words may well be alike."""
    by_digest = {name: {digest: each for each, digest in pairs if each.words} for name, pairs in sets.items()}
    for (first, earlier), (second, later) in itertools.combinations(by_digest.items(), 2):
        yield from (_problem(first, earlier[key], second, each) for key, each in later.items() if key in earlier)
