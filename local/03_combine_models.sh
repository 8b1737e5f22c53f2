#!/usr/bin/env bash
# Stage 3: combine the speech HMM with each noise HMM (log-normal PMC).
. "$(dirname "$0")/stage.sh"

step combine_models
