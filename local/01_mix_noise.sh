#!/usr/bin/env bash
# Stage 1: dev and test with each noise added.
. "$(dirname "$0")/stage.sh"

step make_conditions
