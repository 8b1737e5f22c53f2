"""The values that the front-ends' settings may take, as people type them into presets, the grid and the API."""

from collections.abc import Collection, Mapping
from numbers import Integral, Real
from typing import Any

from hushvote.bounds import SNRS
from hushvote.errors import UserError

RANGES: dict[str, tuple[float, float]] = {
    "floor_db": (-200, 0),
    "noise_seconds": (0.001, 10_000),
    "past": (0, 1),
    "over_subtraction": (0, 100),
    "vsm": (1, 100_000),
    **dict.fromkeys(("nfl", "rfs", "nsa"), (0, 100)),
    **dict.fromkeys(("a", "scale"), (0.01, 10)),
    **dict.fromkeys(("detail", "wiener_power"), (0, 10)),
    "smoothing": (0, 0.5),
    "bandwidth": (100, 400_000),
}


def _within(value: Any, least: float, most: float, kind: type = Real) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool) and least <= value <= most  # type: ignore[operator]


def _expected(name: str, value: Any) -> str | None:
    """What the setting should be, unless it is that."""
    if name == "posterior_weights":
        return None if isinstance(value, bool) else "true or false"
    if name == "snrs":
        is_good = isinstance(value, Collection) and len(value) and all(_within(each, *SNRS) for each in value)
        return None if is_good else f"a list of numbers from {SNRS[0]} to {SNRS[1]}"
    (least, most), is_whole = RANGES[name], name == "vsm"
    is_good = _within(value, least, most, Integral if is_whole else Real)
    return None if is_good else f"a {'whole ' * is_whole}number from {least:g} to {most:g}"


def check_settings(settings: Mapping[str, Any], place: str) -> None:
    for name, value in settings.items():
        if name not in (*RANGES, "posterior_weights", "snrs"):
            raise UserError(f"{place}: no front-end has a setting called {name}")
        if expected := _expected(name, value):
            raise UserError(f"{place}: {name} must be {expected}, not {value!r}")
