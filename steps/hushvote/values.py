"""Small things that the options, the front-ends, the jobs and the API share."""

import math
from collections.abc import Sequence

SNRS = (-60, 100)  # dB
NOTE = {"is_note": True}  # metadata of a dataclass field whose change redoes no job


def evenly_spaced[Item](items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: max(math.ceil(len(items) / most), 1)]
