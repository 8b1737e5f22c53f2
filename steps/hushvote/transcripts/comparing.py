"""Comparing two systems' transcripts of the same speech."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hushvote.errors import UserError
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.significance import Comparison, compare
from hushvote.transcripts.wer import Aligned, align, errors_by_speaker
from hushvote.transcripts.words import composed


def _with_speakers(aligned: list[Aligned], references: Hypotheses, speakers: Mapping[str, str]) -> list[Aligned]:
    known = {composed(key): composed(str(speaker)) for key, speaker in speakers.items()}
    names = {each.key: known.get(each.key) or known.get(references.recording_of(each.key), "") for each in aligned}
    if unknown := [key for key, name in names.items() if not name]:
        raise UserError(f"no speaker is given for {len(unknown)} utterance(s), such as {unknown[0]}")
    return [replace(each, speaker=names[each.key]) for each in aligned]


def compare_systems(
    references: Hypotheses, a: Hypotheses, b: Hypotheses, scoring: Scoring, speakers: Mapping[str, str] | None
) -> Comparison:
    """A's WER minus B's. Without `speakers`, they are the reference's own, or else one for each utterance."""
    if not all(each.timed and each.has_word_times for each in (a, b)):  # both must be cut into the same segments
        a, b = replace(a, has_word_times=False), replace(b, has_word_times=False)
    counts = []
    for system in (a, b):
        aligned = align(references, system, scoring)
        by_speaker = errors_by_speaker(aligned if speakers is None else _with_speakers(aligned, references, speakers))
        counts.append(np.array([[each.total, each.words] for each in by_speaker.values()]))
    words = (counts[0][:, 1:] + counts[1][:, 1:]) / 2  # they differ only where the reference has alternatives
    errors = [each[:, :1] * words.sum() / max(each[:, 1].sum(), 1) for each in counts]
    return compare(errors[0], errors[1], words)
