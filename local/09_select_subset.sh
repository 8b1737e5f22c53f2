#!/usr/bin/env bash
# Stage 9: gamma, the delta subsets and their fusions, and best.
. "$(dirname "$0")/stage.sh"

step search_subsets
