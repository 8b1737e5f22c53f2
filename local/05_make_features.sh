#!/usr/bin/env bash
# Stage 5: every front-end of conf/frontends.toml that a system needs, on every dataset.
# Reads:  data/, exp/hmm, exp/pmc
# Writes: exp/features/<front-end>/<dataset>/<shard>/{feats.ark,signal.json}
#         and beside them sound.npy for your recognisers, and wav/ with --keep-audio true
. "$(dirname "$0")/stage.sh"

step make_features
