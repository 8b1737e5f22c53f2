#!/usr/bin/env bash
# Stage 7: hypotheses with confidences, and WERs.
. "$(dirname "$0")/stage.sh"

step decode
