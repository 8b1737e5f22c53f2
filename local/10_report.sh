#!/usr/bin/env bash
# Stage 10: tables, figures and the report.
. "$(dirname "$0")/stage.sh"

step make_report
