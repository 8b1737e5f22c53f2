#!/usr/bin/env python3
"""Stage 4 alone. It takes run.sh's options."""

from hushvote.stages import measure_snr
from hushvote.stages.execution import run_step

if __name__ == "__main__":
    run_step(measure_snr)
