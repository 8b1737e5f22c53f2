#!/usr/bin/env python3
"""Stage 0 alone. It takes run.sh's options."""

from hushvote.stages import prepare_data
from hushvote.stages.execution import run_step

if __name__ == "__main__":
    run_step(prepare_data)
