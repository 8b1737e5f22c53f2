#!/usr/bin/env python3
"""Stage 7 alone. It takes run.sh's options."""

from hushvote.stages import decode
from hushvote.stages.execution import run_step

if __name__ == "__main__":
    run_step(decode)
