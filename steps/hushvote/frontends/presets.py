"""The front-ends' frozen settings, from conf/."""

import re
from collections.abc import Mapping
from typing import Any

from hushvote.errors import Problems, UserError
from hushvote.files import Page, numbered_lines, safe_name
from hushvote.frontends.cmn import Unchanged
from hushvote.frontends.denoiser import Denoiser
from hushvote.frontends.hd import HarmonicDecomposition
from hushvote.frontends.hmm import HmmFilter
from hushvote.frontends.hmm_mmse import HmmMmse
from hushvote.frontends.ss import Subtraction
from hushvote.frontends.wf import Wiener
from hushvote.paths import CONF

KINDS: tuple[type[Denoiser], ...] = (Unchanged, Wiener, Subtraction, HarmonicDecomposition, HmmFilter, HmmMmse)
METHODS = {kind.method: kind for kind in KINDS}
PRESETS = CONF / "frontends.toml"
LISTENING = "hmm-mmse-listening"


def read_presets(page: Page | None = None) -> dict[str, Denoiser]:
    """By name. A table's method is the one that it names, or else the one that it is named after."""
    page, presets = page or Page.read(PRESETS), {}
    for name, table in page.tables().items():
        place, method = f"{page.path}: [{name}]", table.pop("method", name)
        if not isinstance(method, str) or method not in METHODS:
            raise UserError(f"{place} needs a method, one of {', '.join(METHODS)}")
        if name != safe_name(name):
            raise UserError(f"{place} needs another name, of letters, digits and dashes")
        presets[name] = METHODS[method].checked(table, place)
    return presets


def _grid_line(fields: list[str], place: str) -> HarmonicDecomposition:
    try:
        if len(fields) != 5 or not re.fullmatch(r"p\d+", fields[0]):
            raise ValueError
        settings = {"vsm": int(fields[1]), **dict(zip(("nfl", "rfs", "nsa"), map(float, fields[2:])))}
    except ValueError:
        raise UserError(f"{place}: expected a name, vsm, nfl, rfs and nsa, such as `p01 20 0.1 0.5 0.1`") from None
    return HarmonicDecomposition.checked(settings, place)


def read_hd_grid(page: Page) -> dict[str, HarmonicDecomposition]:
    """HD's settings as presets hd-p01 and so on, in the file's order."""
    grid: dict[str, HarmonicDecomposition] = {}
    problems = Problems()
    for place, line in numbered_lines(page.text, page.path):
        if fields := line.partition("#")[0].split():
            if f"hd-{fields[0]}" in grid:
                problems.append(f"{place}: {fields[0]} is listed twice")
            with problems.collect():
                grid[f"hd-{fields[0]}"] = _grid_line(fields, place)
    problems.refuse()
    return grid


def shipped_preset(name: str, *, listening: bool = False, changes: Mapping[str, Any] | None = None) -> Denoiser:
    """For the steps and the API."""
    presets = read_presets()
    if name not in presets:
        raise UserError(f"unknown method {name}; choose among {', '.join(presets)}")
    if listening and not isinstance(presets[name], HmmMmse):
        raise UserError("only hmm-mmse has a listening preset")
    preset = presets[LISTENING if listening else name]
    return preset.checked(preset.settings | dict(changes or {}), name)
