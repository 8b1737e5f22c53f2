#!/usr/bin/env python3
"""Stage 6 alone. It takes run.sh's options."""

from hushvote.stages import train_asr
from hushvote.stages.execution import run_step

if __name__ == "__main__":
    run_step(train_asr)
