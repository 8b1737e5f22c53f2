"""Shared names for arrays and seeded randomness."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def seeded(*names: object) -> np.random.Generator:
    """A generator that depends on these names alone, and not on what else a run holds."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(ascii(names).encode()).digest()[:16]))
