#!/usr/bin/env bash
# Stage 8: each `fuse` system of conf/systems.toml, tuned or learnt on dev, and the systems that build on those.
# Reads:  exp/systems/<member>
# Writes: exp/systems/<system>, with vote.json if its rule is learnt
. "$(dirname "$0")/stage.sh"

step fuse
