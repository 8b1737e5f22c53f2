#!/usr/bin/env bash
# Stage 1: dev and test with each noise added at --snr, and the training set for the @multi systems.
# Reads:  data/{dev,test}_clean, data/noise/<noise>/{dev,test}.wav; data/train, data/noise/<noise>/model.wav
# Writes: data/{dev,test}_<noise>; data/train_multi
. "$(dirname "$0")/stage.sh"

step make_conditions
