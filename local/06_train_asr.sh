#!/usr/bin/env bash
# Stage 6: mono0a to tri3b, and the HD-matched tri3b.
. "$(dirname "$0")/stage.sh"

step train_asr
