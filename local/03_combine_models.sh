#!/usr/bin/env bash
# Stage 3: parallel model combination of the speech HMM with each noise HMM.
# Reads:  exp/hmm/cepstra
# Writes: exp/pmc/<noise>, exp/snr/pmc/<noise>
. "$(dirname "$0")/stage.sh"

step combine_models
