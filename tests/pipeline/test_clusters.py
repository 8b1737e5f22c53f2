"""The tiny run through a Kaldi launcher, and under a real one-node Slurm on the loopback address."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from helpers import execute, put
from soak import start
from tiny import Run

# Like queue.pl, it passes no environment on and quotes no path. It returns at once, so outputs are late as on NFS.
LAUNCHER = """#!/usr/bin/env bash
[[ $1 == --mem=1G && $2 == JOB=1:* && ${3##*/} == [a-z]*.JOB.log ]] || exit 9
range=$2 log=$3
shift 3
for job in $(seq "${range#*:}"); do
  env -i PATH="$PATH" bash -c "sleep 0.5; ${*//JOB/$job} >${log//JOB/$job}" 2>&1 &
done
"""


def test_a_kaldi_launcher_with_late_outputs(tiny_run, tmp_path):
    run = tiny_run.copy(tmp_path / "JOB")
    put(tmp_path / "utils/late.pl", LAUNCHER).chmod(0o755)
    shutil.rmtree(run.work / "exp/decode/ss")
    assert len(run.redone_by("--cmd=utils/late.pl --mem=1G", cwd=tmp_path)) == 4
    assert not list(tmp_path.glob(".hushvote-*"))
    assert run.results() == tiny_run.results()
    shutil.rmtree(run.work / "exp/decode/ss")
    assert "ended without this job" in run("--cmd=false", "--nfs-wait=0", ok=False).stderr


SLURM_PROGRAM = """#!/bin/sh
echo "${0##*/} $*" >>"${0%/*}/calls"
echo "CLUSTER: far"
"""


def test_slurms_programs_are_all_told_the_cluster(tiny_run, tmp_path):
    run = tiny_run.copy(tmp_path)
    for name in ("sbatch", "squeue", "scancel", "scontrol"):
        put(tmp_path / "bin" / name, SLURM_PROGRAM).chmod(0o755)
    environment = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    run("--cmd=slurm -M far", "--nfs-wait=0", "--stage=10", "--force=true", env=environment, ok=False)
    calls = {line.split()[0]: line for line in (tmp_path / "bin/calls").read_text().splitlines()}
    assert all("--clusters=far" in calls[name] for name in ("squeue", "scancel", "scontrol"))
    assert "--all" in calls["squeue"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.split()


@pytest.fixture
def slurm(monkeypatch):
    daemons = [shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") for name in ("munged", "slurmctld", "slurmd")]
    if not all(daemons) or os.geteuid():
        pytest.skip("needs root, and Debian's slurmctld, slurmd, slurm-client and munge")
    with tempfile.TemporaryDirectory() as name:
        home, host = Path(name), socket.gethostname().split(".")[0]
        put(home / "key", os.urandom(128)).chmod(0o600)
        settings = f"""
            ClusterName=test SlurmctldHost={host}(127.0.0.1) SlurmctldPort={free_port()} SlurmdPort={free_port()}
            CommunicationParameters=NoCtldInAddrAny,NoInAddrAny AuthType=auth/munge AuthInfo=socket={home}/munge
            SlurmUser=root StateSaveLocation={home} SlurmdSpoolDir={home}/spool SlurmctldPidFile={home}/ctld.pid
            SlurmdPidFile={home}/d.pid ProctrackType=proctrack/linuxproc TaskPlugin=task/none MpiDefault=none
            SelectType=select/cons_tres SelectTypeParameters=CR_CPU SlurmdParameters=config_overrides MaxArraySize=3
            SchedulerParameters=batch_sched_delay=0,sched_min_interval=0 ReturnToService=2 KillWait=1 MailProg=/bin/true
        """.split()
        nodes = [
            f"NodeName={host} NodeAddr=127.0.0.1 CPUs=2",
            f"PartitionName=all Nodes={host} Default=YES Hidden=YES State=UP",
        ]
        monkeypatch.setenv("SLURM_CONF", str(put(home / "slurm.conf", "\n".join(settings + nodes) + "\n")))
        munge = [
            "-F",
            "-f",
            f"--socket={home}/munge",
            f"--key-file={home}/key",
            f"--pid-file={home}/m.pid",
            f"--seed-file={home}/seed",
        ]
        processes = [subprocess.Popen([daemons[0], *munge])]
        try:
            wait_for((home / "munge").exists)
            processes += [subprocess.Popen([daemon, "-D"]) for daemon in daemons[1:]]
            wait_for(lambda: output("sinfo", "-a", "-h", "-o", "%t") == ["idle"])
            yield
        finally:
            output("scancel", "--me")
            for process in reversed(processes):
                process.terminate()
                process.wait(30)


def test_slurm_gives_the_same_files_after_a_cancelled_task_and_a_dead_run(tiny_run, tmp_path, slurm):
    local = tiny_run.copy(tmp_path)
    local("--systems=hmm")
    run = Run(local.folder, "slurm")
    cluster = "--systems=hmm", "--cmd=slurm --time=10 --export=NONE", "--nj=20", "--nfs-wait=0"

    process = start(run, *cluster, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: (run.work / "exp/log/exp/hmm").exists())
    task, limit = wait_for(lambda: output("squeue", "-h", "-t", "RUNNING", "-o", "%i %l"))[:2]
    assert limit == "10:00"
    execute(["scancel", task])
    assert "go on with" in process.communicate(timeout=120)[1]
    assert process.returncode == 1

    process = start(run, "--systems=hmm", "--cmd=slurm --hold")
    held = wait_for(lambda: output("squeue", "-h", "-t", "PENDING", "-o", "%F"))[0]
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()

    run(*cluster)
    assert held not in output("squeue", "-h", "-o", "%F")
    assert run.results() == local.results()
