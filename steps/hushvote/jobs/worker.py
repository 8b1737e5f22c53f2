"""Runs jobs from their descriptions, alike on this machine and on a cluster."""

import importlib
import os
import shutil
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from hushvote.errors import UserError
from hushvote.files import digest_file, read_json, write_json
from hushvote.jobs.job import ENDING, RECEIPT


def _as_paths(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: Path(path) for name, path in value.items()}
    return Path(value) if isinstance(value, str) else list(map(Path, value))


def _call(description: dict[str, Any]) -> list[dict[str, str]]:
    module, _, function = description["task"].partition(":")
    task = getattr(importlib.import_module(module), function)
    calls = []
    for index, call in enumerate(description["calls"]):
        out = Path(description["scratch"], str(index))
        shutil.rmtree(out, ignore_errors=True)  # a scheduler may start a job again
        out.mkdir(parents=True)
        calls.append(
            {"out": out, **{name: _as_paths(value) for name, value in call["inputs"].items()}, **call["values"]}
        )
    if description["batch"]:
        task(calls)
    else:
        task(**calls[0])
    return [
        {str(path.relative_to(out)): digest_file(path) for path in sorted(out.rglob("*")) if path.is_file()}
        for out in (call["out"] for call in calls)
    ]


def run(path: Path) -> int:
    """Run one job, with all that it and its programs print going to its log. Returns its exit code."""
    started, description = time.monotonic(), read_json(path)
    with path.with_suffix(".log").open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    made = None
    try:
        made = _call(description)
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
    except Exception:
        traceback.print_exc()
    code = int(made is None)
    print(f"{ENDING} {code} after {time.monotonic() - started:.1f} s", flush=True)
    if made is not None:
        write_json(Path(description["scratch"], RECEIPT), made)
    return code


if __name__ == "__main__":
    sys.exit(max(run(Path(argument)) for argument in sys.argv[1:]))
