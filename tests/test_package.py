"""The wheel, installed outside the checkout; and the layers of the library."""

import os
import sys
import sysconfig
import zipfile

import pytest

from helpers import ROOT, execute, hiss, put, save
from hushvote.jobs.code import analyse_source

BASE = {"arrays", "bounds", "cli", "compiled", "errors", "files", "output_folder", "places", "tools"}
MAY_IMPORT = {
    "audio": set(),
    "jobs": set(),
    "transcripts": {"audio"},
    "fusion": {"transcripts"},
    "report": set(),
    "hmm": {"audio"},
    "corpora": {"audio", "transcripts"},
    "frontends": {"audio", "hmm"},
    "asr": {"audio", "hmm", "corpora", "transcripts"},
    "tasks": {"audio", "hmm", "corpora", "frontends", "asr", "fusion", "report", "transcripts"},
}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_one_way(layer):
    imported = {
        name.split(".")[1]
        for path in (ROOT / "steps/hushvote" / layer).glob("*.py")
        for name in analyse_source(path)[1]
    }
    assert imported - BASE - {layer} <= MAY_IMPORT[layer]


def test_the_wheel_runs_steps_and_the_recipe(tiny_run, tmp_path):
    execute([sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"], cwd=ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert [name for name in names if name.endswith("/wf.py")] == ["hushvote/frontends/wf.py"]

    # The new environment borrows the dependencies, so that the test needs no network.
    execute([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"])
    (packages,) = tmp_path.glob("venv/lib/python*/site-packages")
    put(packages / "borrowed.pth", sysconfig.get_path("purelib"))
    execute(
        [tmp_path / "venv/bin/python", "-m", "pip", "install", "--no-index", "--no-deps", "--ignore-installed", wheel]
    )
    installed = {path: path.stat().st_mtime_ns for path in packages.rglob("*") if path.is_file()}

    def hushvote(*arguments):
        return execute([tmp_path / "venv/bin/hushvote", *arguments], cwd=tmp_path, env={"PYTHONPATH": ""})

    hushvote("enhance", "--method", "wf", save(tmp_path / "in.wav", hiss(1)), "out.wav")
    assert (tmp_path / "out.wav").exists()
    assert "would run exp/mono0a" in hushvote("run", "--dry-run", "true").stdout
    run = tiny_run.copy(tmp_path)
    assert "Command: hushvote run" in hushvote("run", *run.arguments, "--stage=8", "--force=true").stdout
    assert run.results() == tiny_run.results()
    assert installed == {path: path.stat().st_mtime_ns for path in packages.rglob("*") if path.is_file()}
    assert os.access(packages / "hushvote/recipe/run.sh", os.X_OK)
