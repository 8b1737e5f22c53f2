"""The wheel, installed outside the checkout; and the layers of the library."""

import ast
import os
import shutil
import sys
import sysconfig
import tomllib
import zipfile

import pytest

from helpers import ROOT, execute, hiss, put, save
from hushvote.jobs.code import imports_in

MAY_IMPORT = {
    "audio": set(),
    "jobs": set(),
    "transcripts": {"audio"},
    "fusion": {"transcripts"},
    "report": {"audio", "transcripts"},
    "hmm": {"audio"},
    "corpora": {"audio", "transcripts"},
    "frontends": {"audio", "hmm"},
    "recognisers": {"audio", "hmm", "corpora", "transcripts"},
    "transcribing": {"audio", "corpora", "transcripts", "frontends", "recognisers", "fusion"},
    "experiment": {"audio", "corpora", "transcripts", "frontends", "recognisers", "transcribing"},
}
LIBRARY = ROOT / "steps/hushvote"


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_one_way(layer):
    symbols = [
        each for path in (LIBRARY / layer).rglob("*.py") for each in imports_in(ast.parse(path.read_text())).values()
    ]
    packages = {name for module, _ in symbols for name in module.split(".")[1:2] if (LIBRARY / name).is_dir()}
    assert packages - {layer} <= MAY_IMPORT[layer]


def test_no_code_asks_what_a_system_is_called():
    names = set(tomllib.loads((ROOT / "conf/systems.toml").read_text()))
    for path in LIBRARY.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            is_prefix_test = isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("startswith", "endswith"))
            if isinstance(node, ast.Compare) or is_prefix_test:
                texts = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
                assert not texts & {*names, "hd-p", "-cross"}, f"{path}:{node.lineno}"


def test_the_wheel_runs_steps_and_the_recipe(tiny_run, tmp_path):
    execute([sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"], cwd=ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert [name for name in names if name.endswith("/wf.py")] == ["hushvote/frontends/wf.py"]
    assert {"hushvote/shipped/fine/speech.npz", "hushvote/shipped/votes/ctc.json"} <= set(names)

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
    shutil.rmtree(run.work / "exp/results")
    assert "Command: hushvote run" in hushvote("run", *run.arguments).stdout
    assert run.results() == tiny_run.results()
    assert installed == {path: path.stat().st_mtime_ns for path in packages.rglob("*") if path.is_file()}
    assert os.access(packages / "hushvote/recipe/run.sh", os.X_OK)
