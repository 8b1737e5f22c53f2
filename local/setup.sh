# shellcheck shell=bash
# First-run set-up, for run.sh and tests/run.sh. The caller sets $recipe.
# HUSHVOTE_PYTHON names a Python that already has the requirements, as in an installed package.
: "${recipe:?}"

die() {
  echo "${0##*/}: error: $*" >&2
  exit 1
}

is_new_enough() {
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null
}

# Sets $python to one that can run the recipe.
find_python() {
  [[ $(uname -sm) == "Linux x86_64" || ( $(uname -s) == Linux && -n ${KALDI_ROOT:-} ) ]] ||
    die "this is $(uname -sm); the recipe needs Linux, on x86_64 unless KALDI_ROOT names your own Kaldi"
  if [[ -n ${HUSHVOTE_PYTHON:-} ]]; then
    python=$HUSHVOTE_PYTHON
    is_new_enough || die "HUSHVOTE_PYTHON must name Python 3.15 or later, and $python is not"
  elif [[ -f $recipe/.venv/pyvenv.cfg ]]; then
    python=$recipe/.venv/bin/python # never replaced unasked, as it may hold the user's own packages
    is_new_enough || die "$recipe/.venv does not have Python 3.15 or later; remove that folder and run again"
  else
    for python in python3 python3.15; do is_new_enough && return; done
    die "Python 3.15 or later is needed on PATH; python3 is: $(python3 --version 2>&1)"
  fi
}

# Installs a file of requirements into .venv, unless it has been already.
install_requirements() {
  local venv=$recipe/.venv name=$1
  [[ ! -f $venv/$name || $(<"$recipe/$name") != "$(<"$venv/$name")" ]] || return 0
  echo "Installing the Python packages of $name into $venv" >&2
  "$venv/bin/python" -m pip --version &>/dev/null || "$python" -m venv "$venv" ||
    die "could not make $venv; on Debian and Ubuntu, Python needs the package python3-venv"
  "$venv/bin/python" -m pip install --quiet --requirement "$recipe/$name" --constraint "$recipe/requirements.txt" ||
    die "pip could not install $recipe/$name; it needs the network, a C++ compiler and Python's headers"
  "$venv/bin/python" -m compileall -q "$recipe/steps/hushvote" # as pip would, for where Python writes no bytecode
  cp "$recipe/$name" "$venv/$name"
}

# The arguments are extras, such as `pretrained`.
install_everything() {
  if [[ -z ${HUSHVOTE_PYTHON:-} ]]; then
    install_requirements requirements.txt
    for extra; do install_requirements "requirements-$extra.txt"; done
    python=$recipe/.venv/bin/python
  fi
  "$python" "$recipe/steps/install_tools.py"
}
