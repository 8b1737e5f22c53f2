#!/usr/bin/env bash
# Stage 9: each fusion of conf/systems.toml that has a `subset`, and the systems that build on those.
# Reads:  exp/systems/<member>
# Writes: exp/subsets, exp/systems/<system>
. "$(dirname "$0")/stage.sh"

step search_subsets
