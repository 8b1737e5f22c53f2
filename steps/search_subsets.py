#!/usr/bin/env python3
"""Stage 9 alone. It takes run.sh's options."""

from hushvote.stages import search_subsets
from hushvote.stages.execution import run_step

if __name__ == "__main__":
    run_step(search_subsets)
