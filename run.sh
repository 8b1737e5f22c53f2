#!/usr/bin/env bash
# The whole recipe: options, first-run set-up, then the stages in local/ in order. See ./run.sh --help.
#
#   0-1   speech and noise  ->  dev and test in each condition
#   2-4   HMMs of speech and noise, and the HMM paper's experiment
#   5-7   each front-end's features  ->  acoustic models  ->  each system's words
#   8-9   votes among the systems
#   10    the report
#
# conf/systems.toml lists the systems, and each script in local/ says what it reads and writes.
set -euo pipefail
recipe=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
. "$recipe/local/setup.sh"
find_python

for argument; do
  [[ $argument != --help && $argument != -h ]] || exec "$python" "$recipe/steps/check_options.py" --help
done
HUSHVOTE_RUN=$(mktemp -d) # the options are read once, into this folder, where each stage finds them
export HUSHVOTE_RUN
trap 'rm -rf "$HUSHVOTE_RUN"' EXIT
settings=$("$python" "$recipe/steps/check_options.py" "$@")
declare stage stop_stage setup_only dry_run work_dir extras
eval "$settings"

install_everything "${extras[@]}"
[[ $setup_only == false ]] || exit 0

if [[ $dry_run == false ]]; then
  mkdir -p "$work_dir/.hushvote"
  exec 9>>"$work_dir/.hushvote/lock" # the first step locks it, and it stays locked until this run ends
fi
export HUSHVOTE_COMMAND=${HUSHVOTE_COMMAND:-$(printf %q "$0")}
trap 'kill $(jobs -p) 2>/dev/null || true; wait; exit 130' INT TERM HUP

for script in "$recipe"/local/[0-9][0-9]_*.sh; do
  number=${script##*/}
  if ((stage <= 10#${number%%_*} && 10#${number%%_*} <= stop_stage)); then
    bash "$script" "$@" &
    wait $! # in the background, so that a signal reaches the trap at once
  fi
done
