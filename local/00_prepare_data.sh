#!/usr/bin/env bash
# Stage 0: Kaldi data directories, the lexicon and LM, and each noise cut into parts.
# Reads:  the corpus, --lexicon, --lm, --noise-dir and --noisex-dir
# Writes: data/train, data/{dev,test}_clean; data/lang, data/lang_test; data/noise/<noise>/{model,dev,test}.wav
. "$(dirname "$0")/stage.sh"

step prepare_data
