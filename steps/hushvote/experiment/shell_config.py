"""Reading a config as Kaldi does: bash sources it."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import read_text

# Prints every variable before and after the config, so that arrays and unexported ones are seen too. Then come the
# names that are exported, and the commands that were run.
SCRIPT = r"""
_dump() {
  local IFS=$',\n' _name _all
  for _name in $(compgen -v); do _all="$_name[*]"; printf '%s=%s\0' "$_name" "${!_all-}"; done
  printf '\0'
}
: "${PYTHONPATH=}" "${LD_LIBRARY_PATH=}"
_dump; _commands=; set -euT; trap '_commands+="$BASH_COMMAND;"' DEBUG
source /dev/stdin >&2
trap - DEBUG; _dump; compgen -e; printf '\0\0%s' "$_commands"
"""
SHELL_OWN = re.compile(r"_.*|BASH.*|EPOCH.*|S?RANDOM|SECONDS|LINENO|SHELLOPTS|PIPESTATUS|(OLD)?PWD|DIRSTACK|HISTCMD")
# The shell would run the second word of such a line as a command, and set nothing.
MISTYPED = re.compile(r"\s*[\w-]+\s+=|\s*\w+=[^\s\"'$()`\\;]*\s+(?!\w+=)[^\s#;&|]|\s*\w+=[“‘]")


@dataclass(frozen=True)
class Sourced:
    variables: dict[str, str]  # that the config set
    exported: set[str]
    used: set[str]  # that it read again


def source(config: Path, environment: dict[str, str]) -> Sourced:
    text = read_text(config).replace("\xa0", " ")
    for number, line in enumerate(text.split("\n"), 1):
        if MISTYPED.match(line):
            raise UserError(
                f'{config}:{number}: write name=value with no space around =, and name="two words" in plain quotes'
            )
    # The tidied text comes through a pipe, so the config's own name is in $0.
    text = re.sub(r"\$\{BASH_SOURCE(\[0\])?\}|\$BASH_SOURCE\b", "${0}", text) + "\n:"
    done = subprocess.run(["bash", "-c", SCRIPT, config], input=text.encode(), capture_output=True, env=environment)
    sections = os.fsdecode(done.stdout).split("\0\0")
    if done.returncode or len(sections) != 4:
        message = os.fsdecode(done.stderr).strip().replace("/dev/stdin", str(config))
        raise UserError(message or f"{config} stopped early")
    before, after = (dict(re.findall(r"(\w+)=([^\0]*)", section)) for section in sections[:2])
    variables = {
        name: value for name, value in after.items() if value != before.get(name) and not SHELL_OWN.fullmatch(name)
    }
    expansions = re.findall(r"\$\{?[#!]?(\w+)|\(\((.*?)\)\)", sections[3])
    used = {name for plain, arithmetic in expansions for name in re.findall(r"\w+", plain or arithmetic)}
    return Sourced(variables, set(sections[2].split()), used)
