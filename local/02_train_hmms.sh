#!/usr/bin/env bash
# Stage 2: ergodic HMMs of clean speech and of each noise, for the hmm front-ends.
# Reads:  data/train, data/noise/<noise>/model.wav
# Writes: exp/hmm/<features>/{speech,noise_<noise>}; exp/snr/hmm for stage 4's noises
. "$(dirname "$0")/stage.sh"

step train_hmms
