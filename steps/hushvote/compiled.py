"""numba, with its cache in a folder that can be written.

The cache does not notice an edit to a callee in another file, so compiled functions call only within their own.
"""

import os
from collections.abc import Callable
from typing import Any

import numba

from hushvote.paths import cache

numba.config.CACHE_DIR = os.environ.get("NUMBA_CACHE_DIR") or str(cache() / "numba")  # type: ignore[attr-defined]


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    try:
        return numba.njit(function, cache=True, nogil=True, error_model="numpy", **options)
    except RuntimeError:  # nowhere to write: compile on every start
        return numba.njit(function, nogil=True, error_model="numpy", **options)


def exact[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with floating-point operations exactly as written."""
    return _compile(function)


def vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with leave to reorder sums. The function must meet no NaN and no infinity."""
    return _compile(function, fastmath=True)
