"""From the command line and a sourced config file to `Options`."""

import argparse
import difflib
import os
import re
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from hushvote.cli import join_options
from hushvote.errors import Problems, UserError
from hushvote.files import read_json, visible_files, write_json
from hushvote.jobs.ledger import STATE
from hushvote.pipeline.options import Options, OwnFrontEnd, flag, path, words
from hushvote.pipeline.sourcing import variables_set_by
from hushvote.places import CONF, RECIPE

KNOWN = {each.name: dict(each.metadata) for each in fields(Options) if each.metadata}
OWN_FRONT_END = re.compile(r"frontend_([a-z][a-z0-9_]*?)(_files)?")
REMEMBERED = STATE / "data.json"


def describe_options() -> str:
    lines = []
    for name, known in KNOWN.items():
        default = f" [{known['default'].format(conf='conf')}]" if known["default"] else ""
        lines.append(f"  {flag(name):<20} {known['help']}{default}")
    lines.append("  --frontend-NAME      your own front-end: a command that takes an input and an output folder")
    lines.append("  --frontend-NAME-files  files or folders, such as weights, whose change redoes it")
    return "\n".join(lines)


def _from_arguments(arguments: Sequence[str]) -> dict[str, str]:
    given = {}
    for argument in join_options(arguments):
        if not (match := re.fullmatch(r"--([\w-]+)(=.*)?", argument, re.DOTALL)):
            raise UserError(f"unexpected argument '{argument}'; options are written --name value (see --help)")
        name = match[1].replace("-", "_")
        _refuse_unknown(name, f"option --{match[1]}")
        if not match[2]:
            raise UserError(
                f"--{match[1]} needs a value" + " (true or false)" * (KNOWN.get(name, {}).get("default") == "false")
            )
        given[name] = match[2][1:]
    return given


def _refuse_unknown(name: str, described: str) -> None:
    if name not in KNOWN and not OWN_FRONT_END.fullmatch(name):
        close = difflib.get_close_matches(name.lower(), KNOWN, 1)
        raise UserError(f"unknown {described}; " + (f"did you mean {close[0]}?" if close else "see --help"))


def _from_config(config: Path) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in KNOWN}
    given = variables_set_by(config, environment | {"recipe": str(RECIPE)})
    for name in given:
        _refuse_unknown(name, f"variable {name} in {config}")
    return given


def _own_front_ends(given: dict[str, str]) -> dict[str, OwnFrontEnd]:
    front_ends = {}
    for name, text in sorted(given.items()):
        if not (match := OWN_FRONT_END.fullmatch(name)) or not text:
            continue
        if match[2]:
            if f"frontend_{match[1]}" not in given:
                raise UserError(f"{name} is set, but not frontend_{match[1]}")
            continue
        declared = [place for word in words(given.get(f"{name}_files", "")) if (place := path(word))]
        if missing := [place for place in declared if not place.exists()]:
            raise UserError(f"{name}_files: {missing[0]} does not exist")
        named = [place for word in words(text) if (place := path(word)) and os.path.isfile(place)]  # noqa: PTH113
        files = [file for place in declared + named for file in (visible_files(place) if place.is_dir() else [place])]
        front_ends[match[1].replace("_", "-")] = OwnFrontEnd(text, tuple(files))
    return front_ends


def load_options(arguments: Sequence[str], *, resuming: bool = False) -> Options:
    """The defaults, then the config, then the command line. A resumed run also knows where the data last was."""
    typed = _from_arguments(arguments)
    config = path(typed.get("config", "")) or CONF / ("own.conf" if typed.get("corpus_dir") else "demo.conf")
    if not config.exists() and (RECIPE / typed["config"]).is_file():
        config = RECIPE / typed["config"]  # conf/an4.conf is found from anywhere, also when installed
    given = _from_config(config) | typed | {"config": str(config)}
    work_dir = path(given.get("work_dir", "")) or Path.cwd() / "work" / config.stem
    if (resuming or given.get("stage", "0") != "0") and (work_dir / REMEMBERED).exists():
        given = read_json(work_dir / REMEMBERED) | given

    texts = {name: known["default"].replace("{conf}", str(CONF)) for name, known in KNOWN.items()}
    texts["nj"] = str(len(os.sched_getaffinity(0)))
    texts |= {name: text for name, text in given.items() if text}
    values: dict[str, Any] = {}
    problems = Problems()
    for name, known in KNOWN.items():
        try:
            values[name] = known["parse"](texts[name])
        except argparse.ArgumentTypeError as error:
            problems.append(f"{flag(name)}: {error}")
    problems.refuse()
    if values["stage"] > values["stop_stage"]:
        raise UserError(f"--stage {values['stage']} is after --stop-stage {values['stop_stage']}")
    values["work_dir"] = work_dir
    try:
        return Options(**values, front_ends=_own_front_ends(given), given=given)
    except argparse.ArgumentTypeError as error:
        raise UserError(f"a front-end's command or files: {error}") from None


def remember_data(options: Options) -> None:
    places = {name: getattr(options, name) for name, known in KNOWN.items() if known["is_data"]}
    write_json(options.work_dir / REMEMBERED, {name: str(place) for name, place in places.items() if place})
