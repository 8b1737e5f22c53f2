#!/usr/bin/env bash
# Sets everything up on first use, then runs the tests. Arguments go to pytest.
# HUSHVOTE_TEST_DATA names a folder of real data (an4/, noise/, nist-rover/, ...); without it, those tests skip.
set -euo pipefail
recipe=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
. "$recipe/local/setup.sh"
find_python
install_everything

cd "$recipe"
export HUSHVOTE_PYTHON=$python OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
exec "$python" -m pytest "$@"
