#!/usr/bin/env bash
# Stage 5: every front-end and HD setting on every condition, kept as MFCCs.
. "$(dirname "$0")/stage.sh"

step make_features
