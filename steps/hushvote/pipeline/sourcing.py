"""Reading a config as Kaldi does: bash sources it."""

import os
import re
import subprocess
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import read_text

# Prints every variable before and after the config, so that arrays and unexported ones are seen too.
SOURCING = r"""
_dump() {
  local IFS=$',\n' _name _all
  for _name in $(compgen -v); do _all="$_name[*]"; printf '%s=%s\0' "$_name" "${!_all-}"; done
}
_dump; printf '\0'; set -eu
source /dev/stdin >&2
_dump
"""
SHELL_OWN = re.compile(r"_.*|BASH.*|EPOCH.*|S?RANDOM|SECONDS|LINENO|SHELLOPTS|PIPESTATUS|(OLD)?PWD|DIRSTACK|HISTCMD")


def variables_set_by(config: Path, environment: dict[str, str]) -> dict[str, str]:
    text = read_text(config).replace("\xa0", " ")
    for number, line in enumerate(text.split("\n"), 1):
        # The shell would run the second word as a command, and set nothing.
        if re.match(r"\s*[\w-]+\s+=|\s*\w+=[^\s\"'$()`\\;]*\s+(?!\w+=)[^\s#;&|]|\s*\w+=[“‘]", line):
            raise UserError(
                f'{config}:{number}: write name=value with no space around =, and name="two words" in plain quotes'
            )
    done = subprocess.run(["bash", "-c", SOURCING], input=text.encode(), capture_output=True, env=environment)
    dumps = [dict(re.findall(r"(\w+)=([^\0]*)", dump)) for dump in os.fsdecode(done.stdout).split("\0\0")]
    if done.returncode or not dumps[-1]:
        raise UserError(
            os.fsdecode(done.stderr).strip().replace("/dev/stdin", str(config)) or f"{config} stopped early"
        )
    return {
        name: value for name, value in dumps[1].items() if value != dumps[0].get(name) and not SHELL_OWN.fullmatch(name)
    }
