#!/usr/bin/env bash
# Stage 0: Kaldi data directories, the lexicon and LM, and each noise cut into parts.
. "$(dirname "$0")/stage.sh"

step prepare_data
