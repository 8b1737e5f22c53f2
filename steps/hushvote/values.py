"""Small things that the options, the front-ends, the jobs and the API share."""

import math
from collections.abc import Sequence
from typing import TypeVar

SNRS = (-60, 100)  # dB
NOTE = {"is_note": True}  # metadata of a dataclass field whose change redoes no job
Item = TypeVar("Item")


def evenly_spaced(items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: max(math.ceil(len(items) / most), 1)]
