#!/usr/bin/env bash
# Stage 7: each `front_end` and `pick` system of conf/systems.toml.
# Dev tunes the LM weight and word penalty or, for your recognisers, the share of the noisy signal that is added back.
# Reads:  exp/features, exp/<model>, exp/<model>/graph
# Writes: exp/decode/<system>/<dataset>/<shard>/{lat.gz,words.ctm}; exp/systems/<system>/{<dataset>.ctm,wer.txt}
. "$(dirname "$0")/stage.sh"

step decode
