"""Running the front-end that a unit describes.

Front-ends are loaded by name, so that editing one redoes no other.
"""

import importlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hushvote.arrays import Array
from hushvote.frontends.registry import enhance_variants

MODEL_INPUTS = ("speech_hmm", "noise_hmms", "combined", "left_out")
Speaker = dict[str, Array]


def enhance_speakers(
    speakers: Iterable[Speaker], calls: list[dict[str, Any]], scratch: Path
) -> Iterator[list[Speaker]]:
    """For each speaker, a version for each call. The calls share their method and models."""
    first = calls[0]
    if first["method"] == "external":
        external = importlib.import_module("hushvote.frontends.external")
        for speaker in external.enhance(speakers, first["variant"]["command"], first["folder"], scratch):
            yield [speaker]
        return
    given = {name: first[name] for name in MODEL_INPUTS if name in first}
    models = importlib.import_module("hushvote.tasks.models").load(**given) if given else None
    for speaker in speakers:
        versions = enhance_variants(
            first["method"], list(speaker.values()), [call["variant"] for call in calls], models
        )
        yield [dict(zip(speaker, utterances)) for utterances in zip(*versions)]
