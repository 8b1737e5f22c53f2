# shellcheck shell=bash
# `. ./path.sh` puts the recipe's Python, Kaldi, SCTK and flite on PATH. An existing KALDI_ROOT is respected.
_recipe=$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")" && pwd)
_python=${HUSHVOTE_PYTHON:-$_recipe/.venv/bin/python}
if [[ -x $_python ]]; then
  PATH=${_python%/*}:$("$_python" "$_recipe/steps/install_tools.py" --print-path true):$PATH
  export PATH PYTHONPATH=$_recipe/steps${PYTHONPATH:+:$PYTHONPATH}
else
  echo "path.sh: nothing is installed yet; run $_recipe/run.sh --setup-only true" >&2
fi
unset _recipe _python
