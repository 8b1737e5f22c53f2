"""A work directory that an earlier release made, with that release's own code from the repository's history."""

import shutil
import subprocess

import pytest

from helpers import ROOT, execute
from tiny import Run

RELEASE = "4c5ceb6"


def test_a_released_work_directory_gives_its_wers_without_training_or_decoding(tiny_run, tmp_path):
    if not shutil.which("git") or subprocess.run(["git", "-C", ROOT, "cat-file", "-e", RELEASE]).returncode:
        pytest.skip(f"needs a clone whose history has {RELEASE}")
    execute(["git", "-C", ROOT, "archive", f"--output={tmp_path}/old.tar", RELEASE])
    shutil.unpack_archive(tmp_path / "old.tar", tmp_path / "old")
    run = Run(shutil.copytree(tiny_run.folder, tmp_path / "inputs", ignore=shutil.ignore_patterns("work")))
    run(
        "--systems=hd-delta2,cfr-dev,best",
        "--hd-settings=2",
        "--cross-adapted=hmm-mmse",
        root=tmp_path / "old",
        env={"PYTHONPATH": ""},
    )
    wers, snrs = run.table("wer.csv"), run.table("snr.csv")

    assert run.redone_by("--hd-settings=2", "--stage=10", "--allow-stale=true") == {"exp/samples", "exp/results"}
    for name, rows in (("wer.csv", wers), ("snr.csv", snrs)):
        assert sorted(map(str, run.table(name))) == sorted(map(str, rows))
