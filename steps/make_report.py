#!/usr/bin/env python3
"""Stage 10 alone. It takes run.sh's options."""

from hushvote.stages import make_report
from hushvote.stages.execution import run_step

if __name__ == "__main__":
    run_step(make_report)
