#!/usr/bin/env bash
# Stage 4: the HMM paper's experiment: each front-end's output SNR from --snr-in.
# Reads:  data/test_clean, data/noisex, exp/hmm, exp/snr/{hmm,pmc}
# Writes: exp/snr/results/<method>/<noise>
. "$(dirname "$0")/stage.sh"

step measure_snr
