"""This version against an earlier one, each through its own run.sh on a copy of its own run of AN4."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from clock import timed

from hushvote.paths import RECIPE


def _decode_cmn(checkout, work_dir, environment):
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(work_dir, Path(scratch, "an4"))
        command = [checkout / "run.sh", "--config=conf/an4.conf", f"--work-dir={copy}", "--systems=cmn", "--nj=1"]
        command += ["--stage=7", "--stop-stage=7", "--force=true"]
        seconds, _ = timed(lambda: subprocess.run(command, env=environment, check=True, capture_output=True))
    with (work_dir / "exp/results/wer.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if (row["system"], row["set"]) == ("cmn", "test")]
    return seconds, np.mean([float(row["wer"]) for row in rows])


def one_system(options):
    if not options.earlier:
        return
    environment = os.environ | {"PYTHONPATH": ""}
    their_seconds, their_wer = _decode_cmn(*map(Path, options.earlier.split(",")), environment)
    seconds, wer = _decode_cmn(RECIPE, options.an4, environment | {"HUSHVOTE_PYTHON": sys.executable})
    notes = f"WER {wer:.2f} against {their_wer:.2f}"
    yield "stage 7 for cmn on AN4, dev and test", "the earlier version", their_seconds, seconds, notes
