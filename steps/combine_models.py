#!/usr/bin/env python3
"""Stage 3 alone. It takes run.sh's options."""

from hushvote.stages import combine_models
from hushvote.stages.execution import run_step

if __name__ == "__main__":
    run_step(combine_models)
