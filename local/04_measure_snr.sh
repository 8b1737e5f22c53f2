#!/usr/bin/env bash
# Stage 4: the HMM paper's experiment.
. "$(dirname "$0")/stage.sh"

step measure_snr
