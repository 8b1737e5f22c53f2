#!/usr/bin/env python3
"""Read run.sh's options once, before anything is installed, and print as shell the few that run.sh itself needs."""

import os
import shlex
import sys
from pathlib import Path

from hushvote import cli
from hushvote.experiment.config import options_of, read_request
from hushvote.recognisers.ready_made import HF
lazy from hushvote.stages.stages import STAGES, usage


def main() -> None:
    if sys.argv[1:] == ["--help"]:
        print(usage("run.sh", STAGES))
        return
    request = read_request(sys.argv[1:])
    options = options_of(request)
    if shared := os.environ.get("HUSHVOTE_RUN"):
        request.save(Path(shared, "request.json"))
    for name in ("stage", "stop_stage", "setup_only", "dry_run"):
        print(f"{name}={str(getattr(options, name)).lower()}")
    extras = {
        "pretrained": any(each.text.startswith(HF) for each in options.recognisers.values()),
        "pesq": options.pesq,
    }
    print(f"extras=({' '.join(name for name, is_needed in extras.items() if is_needed)})")
    print(f"work_dir={shlex.quote(str(options.work_dir))}")
    for name, value in request.environment.items():
        print(f"export {name}={shlex.quote(value)}")


if __name__ == "__main__":
    sys.argv[0] = "run.sh"
    cli.run(main)
