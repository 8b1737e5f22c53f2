"""From the command line, a config file and what the work directory remembers, to `Options`."""

import argparse
import difflib
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hushvote.cli import join_options
from hushvote.commands import Command, files_named_in
from hushvote.errors import Problems, UserError
from hushvote.experiment.options import KNOWN, RUNNING, Options, boolean, flag, path, words
from hushvote.experiment.shell_config import source
from hushvote.files import Page, read_json, read_text, visible_files, write_json
from hushvote.paths import CONF, RECIPE

OWN_COMMAND = re.compile(r"(frontend|recogniser)_([a-z][a-z0-9_]*?)(_files)?")
REMEMBERED, FORMAT = Path(".hushvote/experiment.json"), 1
REMEMBERED_PLACES = Path(".hushvote/data.json")  # all that releases before 0.3 kept
NAMES_A_CORPUS = {"config", "corpus", "corpus_dir", "timit_dir", "aurora4_dir"}


@dataclass(frozen=True)
class Request:
    """All that a run was asked for, as text. It is read once, and handed from stage to stage."""

    typed: dict[str, str]  # on this command line or a remembered one, with absolute paths
    configured: dict[str, str]
    pages: dict[str, str]  # the text of the files of settings, by path
    environment: dict[str, str]  # what the config exports
    caller: str  # the folder in which commands run

    @property
    def given(self) -> dict[str, str]:
        return self.configured | self.typed

    @property
    def experiment(self) -> dict[str, str]:
        """The typed options that bear on the results."""
        return {name: text for name, text in self.typed.items() if name not in KNOWN or KNOWN[name].group != RUNNING}

    def command(self, **more: str) -> str:
        """One that runs this experiment from anywhere, whatever the work directory remembers."""
        program = os.environ.get("HUSHVOTE_COMMAND") or shlex.quote(str(RECIPE / "run.sh"))
        return f"{program} {shlex.join(f'{flag(name)}={text}' for name, text in (self.experiment | more).items())}"

    def save(self, file: Path) -> None:
        write_json(file, asdict(self))

    def remember(self) -> None:
        work_dir = self.typed["work_dir"]
        write_json(Path(work_dir, REMEMBERED), {"format": FORMAT, "options": self.experiment, "caller": self.caller})


def _refuse_unknown(name: str, described: str) -> None:
    if name not in KNOWN and not OWN_COMMAND.fullmatch(name):
        respelt = name.lower().replace("recognizer", "recogniser").replace("front_end", "frontend")
        close = [respelt] if OWN_COMMAND.fullmatch(respelt) else difflib.get_close_matches(name.lower(), KNOWN, 1)
        hint = f"did you mean {close[0]}?" if close else "see --help"
        raise UserError(
            f"unknown {described}; {'export it, if it is for programs; or ' if name.isupper() else ''}{hint}"
        )


def _from_arguments(arguments: Sequence[str]) -> dict[str, str]:
    typed = {}
    for argument in join_options(arguments):
        if not (match := re.fullmatch(r"--([\w-]+)(=.*)?", argument, re.DOTALL)):
            raise UserError(f"unexpected argument '{argument}'; options are written --name value (see --help)")
        name = match[1].replace("-", "_")
        _refuse_unknown(name, f"option --{match[1]}")
        if not match[2]:
            is_boolean = name in KNOWN and KNOWN[name].parse is boolean
            raise UserError(f"--{match[1]} needs a value{' (true or false)' if is_boolean else ''}")
        typed[name] = match[2][1:]
    if typed.get("config") and not Path(typed["config"]).exists() and (RECIPE / typed["config"]).is_file():
        typed["config"] = str(RECIPE / typed["config"])  # conf/an4.conf is found from anywhere, also when installed
    return {
        name: str(path(text)) if text and name in KNOWN and KNOWN[name].parse is path else text
        for name, text in typed.items()
    }


def _from_config(config: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Its options, and the variables that it exports to programs. Any other variable must be one that it uses."""
    environment = {name: value for name, value in os.environ.items() if name not in KNOWN}
    sourced = source(config, environment | {"recipe": str(RECIPE)})
    options, exported = {}, {}
    for name, value in sourced.variables.items():
        is_like_an_option = name.islower() and difflib.get_close_matches(name, KNOWN, 1, cutoff=0.8)
        if name in sourced.exported and not is_like_an_option and not OWN_COMMAND.fullmatch(name):
            exported[name] = value
        elif name in KNOWN or OWN_COMMAND.fullmatch(name) or name not in sourced.used:
            _refuse_unknown(name, f"variable {name} in {config}")
            options[name] = value
    return options, exported


def remembered(work_dir: Path) -> dict[str, Any]:
    """The options and the caller of the last run there."""
    try:
        if (work_dir / REMEMBERED).exists():
            stored = read_json(work_dir / REMEMBERED)
        elif (work_dir / REMEMBERED_PLACES).exists():
            stored = {"format": FORMAT, "options": read_json(work_dir / REMEMBERED_PLACES)}
        else:
            return {"options": {}}
    except ValueError:
        raise UserError(f"{work_dir / REMEMBERED} is damaged; remove it, and give the options again") from None
    if stored["format"] > FORMAT:
        raise UserError(f"{work_dir} was made by a later hushvote; upgrade to use it")
    return stored


def _config_for(typed: dict[str, str]) -> str:
    return typed.get("config") or str(CONF / ("own.conf" if typed.get("corpus_dir") else "demo.conf"))


def read_request(arguments: Sequence[str], *, resuming: bool = False) -> Request:
    """The command line wins over the config. A resumed run, or one that names no corpus, goes on as the last one."""
    typed = _from_arguments(arguments)
    config = _config_for(typed)
    configured, exported = _from_config(Path(config))
    work_dir = path((configured | typed).get("work_dir", "")) or Path.cwd() / "work" / Path(config).stem
    names_work_dir_alone = "work_dir" in typed and NAMES_A_CORPUS.isdisjoint(typed)

    if resuming or names_work_dir_alone or (configured | typed).get("stage", "0") != "0":
        last = remembered(work_dir)
        earlier: dict[str, str] = last["options"]
        has_moved = earlier.get("work_dir") != str(work_dir)
        if "config" in typed and Path(earlier.get("config", config)).name != Path(config).name:
            earlier = {name: text for name, text in earlier.items() if name in KNOWN and KNOWN[name].is_data}
        elif not has_moved and all(name in KNOWN for name in typed) and Path(last["caller"]).is_dir():
            os.chdir(last["caller"])  # where its relative paths and commands hold
        typed = earlier | typed
        config = _config_for(typed)
        configured, exported = _from_config(Path(config))

    typed = {"config": config} | typed | {"config": config, "work_dir": str(work_dir)}
    texts = _texts(configured | typed)
    files = [file for name, known in KNOWN.items() if known.is_page and (file := path(texts[name]))]
    pages = {str(file): read_text(file) for file in (CONF / "systems.toml", *files)}
    return Request(typed, configured, pages, exported, str(Path.cwd()))


def _texts(given: dict[str, str]) -> dict[str, str]:
    texts = {name: known.default.replace("{conf}", str(CONF)) for name, known in KNOWN.items()}
    texts["nj"] = str(len(os.sched_getaffinity(0)))
    return texts | {name: text for name, text in given.items() if text}


def _own_commands(given: dict[str, str], kind: str, caller: str) -> dict[str, Command]:
    commands = {}
    for name, text in sorted(given.items()):
        if not (match := OWN_COMMAND.fullmatch(name)) or match[1] != kind or not text:
            continue
        if match[3]:
            if name.removesuffix("_files") not in given:
                raise UserError(f"{name} is set, but not {name.removesuffix('_files')}")
            continue
        try:
            words(text)
            declared = [place for word in words(given.get(f"{name}_files", "")) if (place := path(word))]
        except argparse.ArgumentTypeError as error:
            raise UserError(f"{flag(name)}: {error}") from None
        if missing := [place for place in declared if not place.exists()]:
            raise UserError(f"{name}_files: {missing[0]} does not exist")
        files = [file for place in declared for file in (visible_files(place) if place.is_dir() else [place])]
        commands[match[2].replace("_", "-")] = Command(text, (*files, *files_named_in(text, caller)), caller)
    return commands


def options_of(request: Request) -> Options:
    """Relative paths start at the current directory, which must be the request's caller."""
    texts, problems = _texts(request.given), Problems()
    values: dict[str, Any] = {}
    for name, known in KNOWN.items():
        try:
            value = known.parse(texts[name])
            values[name] = Page(value, request.pages[str(value)]) if known.is_page and value else value
        except argparse.ArgumentTypeError as error:
            problems.append(f"{flag(name)}: {error}")
    problems.refuse()
    if values["stage"] > values["stop_stage"]:
        raise UserError(f"--stage {values['stage']} is after --stop-stage {values['stop_stage']}")
    front_ends, recognisers = (
        _own_commands(request.given, kind, request.caller) for kind in ("frontend", "recogniser")
    )
    catalogue = Page(CONF / "systems.toml", request.pages[str(CONF / "systems.toml")])
    given = frozenset(name for name, text in request.given.items() if text)
    return Options(**values, catalogue=catalogue, front_ends=front_ends, recognisers=recognisers, given=given)
