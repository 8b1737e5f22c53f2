"""Finding a Python on the first run."""

import shutil

from helpers import ROOT, put, recipe


def older_python(path):
    put(path, "#!/bin/sh\nexit 1\n")
    path.chmod(0o755)
    return path


def test_a_named_python_that_is_too_old_is_refused(tmp_path):
    done = recipe("--help", ok=False, env={"HUSHVOTE_PYTHON": str(older_python(tmp_path / "python"))})
    assert "HUSHVOTE_PYTHON must name Python 3.15" in done.stderr


def test_the_venv_of_an_older_python_is_named_and_kept(tmp_path):
    shutil.copy(ROOT / "run.sh", tmp_path)
    shutil.copytree(ROOT / "local", tmp_path / "local")
    put(tmp_path / ".venv/pyvenv.cfg", "version = 3.11.7\n")
    python = older_python(tmp_path / ".venv/bin/python")
    done = recipe("--setup-only=true", root=tmp_path, ok=False, env={"HUSHVOTE_PYTHON": ""})
    assert f"{tmp_path}/.venv does not have Python 3.15" in done.stderr
    assert python.exists()
