"""Kills, crashes, full disks and second runs."""

import os
import signal
import subprocess
import time

import pytest

from helpers import ROOT, execute, put
from hushvote import tools
from soak import kill_and_resume, start, survivors
from tiny import Run


def test_short_soak_with_another_number_of_jobs(tiny_run, tmp_path):
    undisturbed = tiny_run.copy(tmp_path)
    undisturbed("--systems=hmm")
    run = Run(undisturbed.folder, "killed é")
    kill_and_resume(run, 4, len(run.would_run("--systems=hmm")), "--systems=hmm", "--nj=3")
    assert run.results() == undisturbed.results()


@pytest.mark.parametrize(("send", "stop"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_second_run_is_refused_and_an_interrupt_leaves_nothing_behind(tiny_run, tmp_path, send, stop):
    run, started = tiny_run.copy(tmp_path), tmp_path / "started"
    slow = f"--frontend-slow=touch '{started}'; sleep 100; true"
    process = start(run, slow, stderr=subprocess.PIPE, text=True)
    while not started.exists():
        assert process.poll() is None
        time.sleep(0.05)
    assert "another run is using" in run(ok=False).stderr
    send(process.pid, stop)
    assert "Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode == 130
    assert not survivors(process.pid)
    assert not run.redone_by()


def test_a_crashed_binary_is_named_and_nothing_of_its_counts(tiny_run, tmp_path):
    run, kaldi = tiny_run.copy(tmp_path), tmp_path / "kaldi"
    put(
        kaldi / "src/bin/lattice-determinize-pruned",
        "#!/bin/sh\necho half a lattice; echo last words >&2; kill -SEGV $$\n",
    ).chmod(0o755)
    (kaldi / "bin").symlink_to(os.path.dirname(tools.find("gmm-est")))  # noqa: PTH120
    (run.work / "exp/decode/wf/test_clean/1/lat.gz").unlink()
    said = run(ok=False, env={"KALDI_ROOT": str(kaldi)}).stderr
    for expected in (
        "exp/decode/wf/test_clean/1 failed",
        "last words",
        "lattice-determinize-pruned died of signal 11",
        "--stage=7",
    ):
        assert expected in said
    assert run.redone_by("--stage=7") == {"exp/decode/wf/test_clean/1"}


def test_a_write_that_fails_half_way_does_not_count(tiny_run, tmp_path):
    """A limit on the size of files stands in for a full disk."""
    run = tiny_run.copy(tmp_path)
    run("--stop-stage=0")
    limited = [
        "bash",
        "-c",
        'ulimit -f 600; exec "$@"',
        "limited",
        ROOT / "run.sh",
        *run.arguments,
        "--force=true",
        "--stage=10",
    ]
    said = execute(limited, ok=False).stderr
    assert "exp/results failed" in said
    assert "File too large" in said
    assert run.results() == tiny_run.results()
    assert not run.would_run()
