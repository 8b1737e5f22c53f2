#!/usr/bin/env bash
# Stage 8: inter-system ROVER.
. "$(dirname "$0")/stage.sh"

step fuse
