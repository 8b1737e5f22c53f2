"""Running jobs as arrays on a cluster: through Slurm, or through a Kaldi launcher such as queue.pl.

Workers report through the shared file system alone.
"""

import contextlib
import os
import re
import signal
import subprocess
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import write_lines
from hushvote.jobs.job import Job, worker_command
from hushvote.jobs.ledger import STATE

SUBMITTED = STATE / "slurm-job-name"
POLL_SECONDS = 0.25


class Cluster(ABC):
    """Deals jobs out over at most `tasks` array tasks."""

    def __init__(self, command: list[str], *, tasks: int, caller: Path, logs: Path, nfs_wait: float) -> None:
        self.command, self.tasks, self.caller, self.logs, self.nfs_wait = command, tasks, caller, logs, nfs_wait

    @abstractmethod
    def submit(self, script: Path, tasks: int, log_stem: Path) -> None:
        """Start `bash script N` for N from 1 to `tasks`."""

    @abstractmethod
    def active(self) -> bool: ...

    @abstractmethod
    def close(self) -> None: ...

    def run(self, jobs: list[Job]) -> Iterator[Job]:
        """Yield each job as it ends."""
        tasks, name = min(self.tasks, len(jobs)), uuid.uuid4().hex[:12]
        self.logs.mkdir(parents=True, exist_ok=True)
        script = (self.logs / f"{name}.sh").absolute()
        shares = [worker_command(*(job.description for job in jobs[task::tasks])) for task in range(tasks)]
        cases = [f"{number}) {share} ;;" for number, share in enumerate(shares, 1)]
        write_lines(script, ["#!/usr/bin/env bash", 'case "${1:-$SLURM_ARRAY_TASK_ID}" in', *cases, "esac"])
        self.submit(script, tasks, script.with_suffix(""))

        waiting, deadline = jobs, float("inf")
        while waiting and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            if deadline == float("inf") and not self.active():
                deadline = time.monotonic() + self.nfs_wait + POLL_SECONDS
            ended = [job.made() is not None or job.failed() for job in waiting]
            yield from (job for job, has_ended in zip(waiting, ended) if has_ended)
            waiting = [job for job, has_ended in zip(waiting, ended) if not has_ended]
        for job in waiting:
            with job.log.open("a", encoding="utf-8") as log:
                print(f"# The array ended without this job. Its own logs are {script.with_suffix('')}.*.log", file=log)
            yield job


class Launcher(Cluster):
    """Runs in the caller's directory, where such scripts look for path.sh and conf/queue.conf."""

    process: subprocess.Popen[bytes] | None = None

    def submit(self, script: Path, tasks: int, log_stem: Path) -> None:
        if self.process:
            self.process.wait()
        arguments = [f"JOB=1:{tasks}", f"{log_stem}.JOB.log", "bash", str(script), "JOB"]
        try:
            self.process = subprocess.Popen([*self.command, *arguments], cwd=self.caller, process_group=0)
        except OSError as error:
            raise UserError(f"--cmd {self.command[0]}: {error.strerror}") from None

    def active(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def close(self) -> None:
        if self.process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGTERM)


def _slurm(*command: str, cwd: Path | None = None) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, cwd=cwd)
    except FileNotFoundError:
        raise UserError(f"Slurm's {command[0]} is not on PATH") from None
    if done.returncode:
        raise UserError(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def cancel_leftovers() -> None:
    """Cancel the Slurm jobs that this work directory still has, such as those of a run that was killed."""
    if SUBMITTED.exists():
        if name := SUBMITTED.read_text():
            _slurm("scancel", f"--name={name}")
        SUBMITTED.unlink()


class Slurm(Cluster):
    """`command` is `slurm`, then any sbatch options."""

    name = ""
    next_query = 0.0

    def run(self, jobs: list[Job]) -> Iterator[Job]:
        if not self.name:
            if limit := re.search(r"MaxArraySize\s*=\s*(\d+)", _slurm("scontrol", "show", "config")):
                self.tasks = min(self.tasks, max(int(limit[1]) - 1, 1))
            # The name is on disk before anything is submitted, so that no job can be lost track of.
            self.name = f"hushvote-{uuid.uuid4().hex[:12]}"
            SUBMITTED.write_text(self.name)
        return super().run(jobs)

    def submit(self, script: Path, tasks: int, log_stem: Path) -> None:
        log = str(log_stem).replace("%", "%%") + ".%a.log"
        ours = [f"--job-name={self.name}", f"--array=1-{tasks}", f"--output={log}"]
        _slurm("sbatch", *self.command[1:], *ours, str(script), cwd=self.caller)

    def active(self) -> bool:
        if time.monotonic() < self.next_query:
            return True
        self.next_query = time.monotonic() + 5  # spare the controller
        try:
            return bool(_slurm("squeue", "--noheader", f"--name={self.name}").strip())
        except UserError:  # a busy controller says nothing about the jobs
            return True

    def close(self) -> None:
        cancel_leftovers()
