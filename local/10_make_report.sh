#!/usr/bin/env bash
# Stage 10: tables, figures and the report.
# Reads:  exp/systems, exp/snr/results, exp/subsets, conf/papers.toml
# Writes: exp/samples; exp/results/{report.html,RESULTS.md,tables.tex,*.csv}
. "$(dirname "$0")/stage.sh"

step make_report
