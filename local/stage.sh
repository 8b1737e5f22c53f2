# shellcheck shell=bash
# Sourced by each stage, whose arguments are run.sh's options.
set -euo pipefail
recipe=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
options=("$@")

step() {
  exec "${HUSHVOTE_PYTHON:-$recipe/.venv/bin/python}" "$recipe/steps/$1.py" "${options[@]}"
}
