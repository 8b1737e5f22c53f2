"""The installed command: `hushvote run` is run.sh, and `hushvote STEP` is steps/STEP.py."""

import os
import sys

from hushvote.paths import RECIPE

USAGE = """usage: hushvote run [--name value ...]   the whole recipe
       hushvote STEP ...                 one step; each has --help

Steps: {}"""


def main() -> None:
    steps = sorted(path.stem for path in (RECIPE / "steps").glob("*.py"))
    name, *arguments = sys.argv[1:] or ["--help"]
    name = name if name.startswith("-") else name.replace("-", "_").removesuffix(".py")
    if name == "run":
        environment = os.environ | {"HUSHVOTE_PYTHON": sys.executable, "HUSHVOTE_COMMAND": "hushvote run"}
        os.execvpe("bash", ["bash", str(RECIPE / "run.sh"), *arguments], environment)
    if name in steps:
        os.execv(sys.executable, [sys.executable, "-Xutf8", str(RECIPE / f"steps/{name}.py"), *arguments])
    if name not in ("--help", "-h"):
        sys.exit(f"hushvote: error: no step called {name}\n{USAGE.format(', '.join(steps))}")
    print(USAGE.format(", ".join(steps)))
