"""Comparing two systems' transcripts of the same speech."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hushvote.errors import UserError
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.significance import Comparison, compare
from hushvote.transcripts.wer import align, errors_by_speaker
from hushvote.transcripts.words import composed


def speakers_of(references: Hypotheses, speakers: Mapping[str, str]) -> dict[str, str]:
    """By utterance, from a user's table by utterance or by recording."""
    known = {composed(key): composed(str(speaker)) for key, speaker in speakers.items()}
    names = {key: known.get(key) or known.get(references.recording_of(key), "") for key in references.spans}
    if unknown := [key for key, name in names.items() if not name]:
        raise UserError(f"no speaker is given for {len(unknown)} utterance(s), such as {unknown[0]}")
    return names


def compare_systems(
    references: Hypotheses, a: Hypotheses, b: Hypotheses, scoring: Scoring, speakers: Mapping[str, str] | None
) -> Comparison:
    """A's WER minus B's. Without `speakers`, they are the reference's own, or else one for each utterance."""
    if not all(each.timed and each.has_word_times for each in (a, b)):  # both must be cut into the same segments
        a, b = replace(a, has_word_times=False), replace(b, has_word_times=False)
    counts, names = [], {} if speakers is None else speakers_of(references, speakers)
    for system in (a, b):
        aligned = align(references, system, scoring)
        by_speaker = errors_by_speaker(replace(each, speaker=names.get(each.key, each.speaker)) for each in aligned)
        counts.append(np.array([[each.total, each.words] for each in by_speaker.values()]))
    words = (counts[0][:, 1:] + counts[1][:, 1:]) / 2  # they differ only where the reference has alternatives
    errors = [each[:, :1] * words.sum() / max(each[:, 1].sum(), 1) for each in counts]
    return compare(errors[0], errors[1], words)
