"""The front-ends' frozen settings, from conf/."""

import re
import tomllib
from pathlib import Path
from typing import Any

from hushvote.errors import Problems, UserError
from hushvote.files import read_lines, read_text
from hushvote.frontends.limits import check_settings
from hushvote.places import CONF

METHODS = ("cmn", "wf", "ss", "hd", "hmm", "hmm-mmse")
PRESETS = CONF / "frontends.toml"
LISTENING = "hmm-mmse-listening"
HD_GRID = CONF / "hd_grid.txt"
Values = dict[str, Any]


def module_of(method: str) -> str:
    return f"hushvote.frontends.{method.replace('-', '_')}"


def read_presets(path: Path = PRESETS) -> dict[str, Values]:
    """Settings by name. Each names its `method`, and the HMM methods the kind of `features` of their models."""
    try:
        presets = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None
    for name, preset in presets.items():
        if not isinstance(preset, dict) or preset.setdefault("method", name) not in METHODS:
            raise UserError(f"{path}: [{name}] needs a method, one of {', '.join(METHODS)}")
        check_settings(settings_of(preset), f"{path}: [{name}]")
    return presets


def settings_of(preset: Values) -> Values:
    return {name: value for name, value in preset.items() if name not in ("method", "features")}


def _grid_line(fields: list[str], place: str) -> Values:
    try:
        if len(fields) != 5 or not re.fullmatch(r"p\d+", fields[0]):
            raise ValueError
        settings = {"vsm": int(fields[1]), **dict(zip(("nfl", "rfs", "nsa"), map(float, fields[2:])))}
    except ValueError:
        raise UserError(f"{place}: expected a name, vsm, nfl, rfs and nsa, such as `p01 20 0.1 0.5 0.1`") from None
    check_settings(settings, place)
    return {"method": "hd", **settings}


def read_hd_grid(path: Path = HD_GRID) -> dict[str, Values]:
    """HD's settings as presets hd-p01 and so on, in the file's order."""
    grid: dict[str, Values] = {}
    problems = Problems()
    for place, line in read_lines(path):
        if fields := line.partition("#")[0].split():
            if f"hd-{fields[0]}" in grid:
                problems.append(f"{place}: {fields[0]} is listed twice")
            with problems.collect():
                grid[f"hd-{fields[0]}"] = _grid_line(fields, place)
    problems.refuse()
    return grid
