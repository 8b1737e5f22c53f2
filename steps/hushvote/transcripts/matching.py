"""Which utterance of one transcript is which of another."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from hushvote.errors import UserError
from hushvote.transcripts.hypotheses import Hypotheses, Segment, Token, first_reading

SIDES = {"1": "A", "2": "B"}
SIDES_FROM_ZERO = {"0": "A", "1": "B"}
EXAMPLES = 10


def _renamed(transcript: Hypotheses, names: Mapping[str, str]) -> Hypotheses:
    """Under new ids. Channels that come to share one are merged in order of time."""
    if all(new == old for old, new in names.items()):
        return transcript
    groups: dict[str, list[str]] = {}
    for key in transcript.spans:
        groups.setdefault(names.get(key, key), []).append(key)

    def start(token: Token) -> float:
        return next((word.start for word in first_reading([token])), 0)

    segments = {}
    for new, keys in groups.items():
        parts = [segment for key in keys for segment in transcript.segments_of(key)]
        if len(keys) > 1 and transcript.timed:
            parts = [Segment(sorted((token for part in parts for token in part.tokens or ()), key=start))]
        segments[new] = sorted(parts, key=lambda part: part.start)
    merged = Hypotheses.of_segments(segments, transcript.name)
    return replace(
        transcript,
        spans=merged.spans,
        words=merged.words,
        numbers=merged.numbers,
        segments=segments if transcript.segments else {},
        channels={new: transcript.channels[keys[0]] for new, keys in groups.items() if keys[0] in transcript.channels},
        speakers={names.get(key, key): speaker for key, speaker in transcript.speakers.items()},
    )


def _sides(transcripts: Sequence[Hypotheses]) -> list[dict[str, str]]:
    """Each utterance's channel, with A and B for the two sides of a call however they are numbered."""
    labels = [set(each.channels.values()) for each in transcripts]
    some_count_from_zero = {"0", "1"} in labels
    sides = []
    for transcript, own in zip(transcripts, labels):
        table = SIDES_FROM_ZERO if "0" in own or (some_count_from_zero and own == {"1"}) else SIDES
        sides.append({key: table.get(label, label.upper()) for key, label in transcript.channels.items()})
    return sides


def _kept_apart(labels: Sequence[set[str]]) -> bool:
    """Whether a recording's channels are compared one by one, given each transcript's labels for them."""
    every = set().union(*labels)
    if "" in every or len(every) == 1:
        return False
    return every <= {"A", "B"} or all(
        own & set().union(*labels[:at], *labels[at + 1 :]) for at, own in enumerate(labels)
    )


def on_common_ids(transcripts: Sequence[Hypotheses]) -> list[Hypotheses]:
    """The transcripts, with one id for the same recording and channel in all of them."""
    nameless = [each for each in transcripts if not each.has_own_ids]
    if nameless and all(len({each.recording_of(key) for key in each.spans}) == 1 for each in transcripts):
        leader = next((each for each in transcripts if each.has_own_ids), nameless[0])
        name = leader.recording_of(next(iter(leader.spans)))
        transcripts = [
            each if each.has_own_ids else _renamed(each, dict.fromkeys(each.spans, name)) for each in transcripts
        ]

    sides = _sides(transcripts)
    if len({side for each in sides for side in each.values()}) <= 1:
        return list(transcripts)
    labels: dict[str, dict[int, set[str]]] = {}  # by recording and transcript
    for index, transcript in enumerate(transcripts):
        for key in transcript.spans:
            labels.setdefault(transcript.recording_of(key), {}).setdefault(index, set()).add(sides[index].get(key, ""))
    apart = {name for name, each in labels.items() if len(each) == 1 and len(*each.values()) > 1}
    apart |= {name for name, each in labels.items() if _kept_apart(list(each.values()))}

    def new_id(transcript: Hypotheses, key: str, side: str) -> str:
        recording = transcript.recording_of(key)
        return f"{recording} {side}" if recording in apart else recording

    return [
        _renamed(each, {key: new_id(each, key, side) for key, side in own.items()})
        for each, own in zip(transcripts, sides)
    ]


def check_ids(transcript: Hypotheses, expected: Collection[str], source: str, *, strict: bool = False) -> list[str]:
    """Notices about ids that only the transcript or only `source` has. Sides that cannot belong together are refused.

    If `strict`, so is a transcript that lacks most of the ids, or lacks some and has others.
    """
    name, missing = transcript.name, sorted(set(expected) - transcript.spans.keys())
    extra = sorted(transcript.spans.keys() - set(expected))
    if missing and extra and (strict or len(extra) == len(transcript.spans)):
        verdict = "shares no id with" if len(extra) == len(transcript.spans) else "does not have the ids of"
        raise UserError(f"{name} {verdict} {source}: it has {extra[0]}, and lacks {missing[0]}")
    if strict and 2 * len(missing) > len(expected):
        raise UserError(f"{name} lacks {len(missing)} of the {len(expected)} ids of {source}, such as {missing[0]}")
    notices = []
    if missing:
        notices.append(
            f"{name} lacks {len(missing)} utterance(s), which count as empty: {', '.join(missing[:EXAMPLES])}"
        )
    if extra:
        notices.append(f"{name} has {len(extra)} utterance(s) that are not in {source}: {', '.join(extra[:EXAMPLES])}")
    return notices
