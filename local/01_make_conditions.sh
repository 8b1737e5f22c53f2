#!/usr/bin/env bash
# Stage 1: dev and test with each noise added at --snr.
# Reads:  data/{dev,test}_clean, data/noise/<noise>/{dev,test}.wav
# Writes: data/{dev,test}_<noise>
. "$(dirname "$0")/stage.sh"

step make_conditions
