"""Cutting recordings where all systems pause, as NIST's rover does, which keeps long ones linear in time."""

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import exact

SHORTEST_PAUSE = 1.0


@exact
def _gap_after(numbers: Array, word: int, end: int) -> tuple[float, float]:
    return numbers[word, 0] + numbers[word, 1], numbers[word + 1, 0] if word + 1 < end else np.inf


@exact
def cut_at_pauses(spans: Array, numbers: Array) -> tuple[Array, Array]:
    """Stretches (stretches, systems, 2) of the recordings (recordings, systems, 2), and the recording of each."""
    systems, used = spans.shape[1], 0
    most = len(spans) + (spans[:, 0, 1] - spans[:, 0, 0]).sum()
    stretches, owners = np.empty((most, systems, 2), np.int64), np.empty(most, np.int64)
    for recording in range(len(spans)):
        starts, ends = spans[recording, :, 0].copy(), spans[recording, :, 1]
        cuts, scanned = starts.copy(), starts.copy()
        for word in range(starts[0], ends[0]):
            opens, closes = _gap_after(numbers, word, ends[0])
            if closes - opens <= SHORTEST_PAUSE:
                continue
            cuts[0], earliest, agreed = word + 1, opens, True
            for system in range(1, systems):
                scanned[system] = max(scanned[system], starts[system])
                while (
                    scanned[system] < ends[system] and _gap_after(numbers, scanned[system], ends[system])[1] < earliest
                ):
                    scanned[system] += 1
                cuts[system], agreed = starts[system], starts[system] == ends[system]
                for other in range(scanned[system], ends[system]):
                    other_opens, other_closes = _gap_after(numbers, other, ends[system])
                    if min(closes, other_closes) > max(opens, other_opens):
                        cuts[system], agreed = other + 1, True
                        opens, closes = max(opens, other_opens), min(closes, other_closes)
                    if agreed or numbers[other, 0] > closes:
                        break
                if not agreed:
                    break
            if agreed:
                stretches[used, :, 0], stretches[used, :, 1], owners[used] = starts, cuts, recording
                used += 1
                starts[:] = cuts
        if (starts < ends).any():
            stretches[used, :, 0], stretches[used, :, 1], owners[used] = starts, ends, recording
            used += 1
    return stretches[:used], owners[:used]
