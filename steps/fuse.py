#!/usr/bin/env python3
"""Stage 8 alone. It takes run.sh's options."""

from hushvote.stages import fuse
from hushvote.stages.execution import run_step

if __name__ == "__main__":
    run_step(fuse)
