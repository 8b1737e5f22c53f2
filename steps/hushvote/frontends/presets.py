"""The front-ends' frozen settings, from conf/."""

import tomllib
from pathlib import Path
from typing import Any

from hushvote.errors import Problems, UserError
from hushvote.files import read_lines, read_text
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
    return presets


def settings_of(preset: Values) -> Values:
    return {name: value for name, value in preset.items() if name not in ("method", "features")}


def read_hd_grid(path: Path = HD_GRID) -> dict[str, Values]:
    """HD's settings as presets hd-p01 and so on, in the file's order."""
    grid: dict[str, Values] = {}
    problems = Problems()
    for place, line in read_lines(path):
        if fields := line.partition("#")[0].split():
            try:
                name, vsm, nfl, rfs, nsa = fields[0], int(fields[1]), *map(float, fields[2:])
                if not (
                    name[0] == "p" and name[1:].isdigit() and vsm > 0 and all(0 <= x < 100 for x in (nfl, rfs, nsa))
                ):
                    raise ValueError
            except (ValueError, IndexError):
                problems.append(f"{place}: expected a name, vsm, nfl, rfs and nsa, such as `p01 20 0.1 0.5 0.1`")
                continue
            if f"hd-{name}" in grid:
                problems.append(f"{place}: {name} is listed twice")
            grid[f"hd-{name}"] = {"method": "hd", "vsm": vsm, "nfl": nfl, "rfs": rfs, "nsa": nsa}
    problems.refuse()
    return grid
