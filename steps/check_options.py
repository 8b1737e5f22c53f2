#!/usr/bin/env python3
"""Check run.sh's options before anything is installed, and print the few that run.sh itself needs."""

import sys

from hushvote import cli
from hushvote.pipeline.config import load_options
from hushvote.pipeline.stages import STAGES, usage


def main() -> None:
    if sys.argv[1:] == ["--help"]:
        print(usage("run.sh", range(len(STAGES))))
        return
    options = load_options(sys.argv[1:])
    print(
        options.stage,
        options.stop_stage,
        str(options.setup_only).lower(),
        str(options.dry_run).lower(),
        options.work_dir,
    )


if __name__ == "__main__":
    sys.argv[0] = "run.sh"
    cli.run(main)
