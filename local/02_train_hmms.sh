#!/usr/bin/env bash
# Stage 2: the speech HMM and one HMM for each noise.
. "$(dirname "$0")/stage.sh"

step train_hmms
