"""Running batches as arrays on a cluster: through Slurm, or through a Kaldi launcher such as queue.pl.

Workers report through the shared file system alone.
"""

import contextlib
import math
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from abc import ABC, abstractmethod
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import write_lines
from hushvote.jobs.batch import Batch, worker_command
from hushvote.jobs.ledger import STATE

SUBMITTED = STATE / "slurm-job-name"  # and, on a second line, the option that names its cluster
POLL_SECONDS = 0.25


def _new_name() -> str:
    return f"hushvote-{uuid.uuid4().hex[:12]}"  # Grid Engine refuses a name that starts with a digit


class Cluster(ABC):
    """Deals all batches that are ready over at most `tasks` array tasks, and waits for that array to end."""

    def __init__(self, command: list[str], *, tasks: int, caller: Path, logs: Path, nfs_wait: float) -> None:
        self.command, self.tasks, self.caller, self.logs, self.nfs_wait = command, tasks, caller, logs, nfs_wait
        self.waiting: list[Batch] = []
        self.deadline, self.script = math.inf, Path()

    @abstractmethod
    def submit(self, script: Path, tasks: int) -> None:
        """Start `bash script N` for N from 1 to `tasks`, with logs beside the script."""

    @abstractmethod
    def active(self) -> bool: ...

    @abstractmethod
    def close(self) -> None: ...

    def room(self, running: int) -> int:
        return 0 if running else sys.maxsize

    def start(self, batches: list[Batch]) -> None:
        tasks = min(self.tasks, len(batches))
        self.logs.mkdir(parents=True, exist_ok=True)
        self.waiting, self.deadline, self.script = batches, math.inf, (self.logs / f"{_new_name()}.sh").absolute()
        shares = [worker_command(*(batch.description for batch in batches[task::tasks])) for task in range(tasks)]
        cases = [f"{number}) {share} ;;" for number, share in enumerate(shares, 1)]
        write_lines(self.script, ["#!/bin/bash", 'case "${1:-$SLURM_ARRAY_TASK_ID}" in', *cases, "esac"])
        self.submit(self.script, tasks)

    def wait(self) -> list[Batch]:
        time.sleep(POLL_SECONDS)
        if self.deadline == math.inf and not self.active():
            self.deadline = time.monotonic() + self.nfs_wait
        is_late = time.monotonic() > self.deadline
        ended = [batch for batch in self.waiting if batch.made() is not None or batch.failed()]
        self.waiting = [batch for batch in self.waiting if batch not in ended]
        if not is_late:
            return ended
        for batch in self.waiting:
            with batch.log.open("a", encoding="utf-8") as log:
                print(f"# The array ended without this job. Its logs are {self.script.with_suffix('')}.*.log", file=log)
        ended, self.waiting = ended + self.waiting, []
        return ended


class Launcher(Cluster):
    """Runs in the caller's directory, where such scripts look for path.sh and conf/queue.conf."""

    process: subprocess.Popen[bytes] | None = None
    link: Path | None = None

    def _plain_path(self, folder: Path) -> Path:
        """Kaldi's launchers leave paths unquoted and replace JOB in them, so an awkward one goes through a link."""
        if re.fullmatch(r"[\w./+-]+", str(folder), re.ASCII) and "JOB" not in str(folder):
            return folder
        if not self.link:
            self.link = self.caller / f".{_new_name()}"
            self.link.symlink_to(folder)
        return Path(self.link.name)

    def submit(self, script: Path, tasks: int) -> None:
        if self.process:
            self.process.wait()
        script = self._plain_path(script.parent) / script.name
        arguments = [f"JOB=1:{tasks}", f"{script.with_suffix('')}.JOB.log", "bash", str(script), "JOB"]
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
        if self.link:
            self.link.unlink()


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
        if words := SUBMITTED.read_text().split():
            name, *clusters = words
            _slurm("scancel", *clusters, f"--name={name}")
        SUBMITTED.unlink()


class Slurm(Cluster):
    """`command` is `slurm`, then any sbatch options."""

    name = ""
    next_query = 0.0

    @property
    def clusters(self) -> list[str]:
        """sbatch's choice of cluster, which Slurm's other programs must be told too."""
        named = re.findall(r"(?:^| )(?:-M ?|--clusters?[ =])(\S+)", " ".join(self.command))
        return [f"--clusters={each}" for each in named[-1:]]

    def _array_limit(self) -> int:
        """scontrol asks one cluster at a time."""
        each_cluster = [
            [f"--clusters={name}"] for option in self.clusters for name in option.partition("=")[2].split(",")
        ]
        settings = "".join(_slurm("scontrol", *option, "show", "config") for option in each_cluster or [[]])
        return min((int(size) - 1 for size in re.findall(r"MaxArraySize\s*=\s*(\d+)", settings)), default=self.tasks)

    def start(self, batches: list[Batch]) -> None:
        if not self.name:
            self.tasks, self.name = max(min(self.tasks, self._array_limit()), 1), _new_name()
            write_lines(SUBMITTED, [self.name, *self.clusters])  # before anything is submitted, so that no job is lost
        super().start(batches)

    def submit(self, script: Path, tasks: int) -> None:
        log = str(script.with_suffix("")).replace("%", "%%") + ".%a.log"
        ours = [f"--job-name={self.name}", f"--array=1-{tasks}", f"--output={log}"]
        _slurm("sbatch", *self.command[1:], *ours, str(script), cwd=self.caller)

    def active(self) -> bool:
        if time.monotonic() < self.next_query:
            return True
        self.next_query = time.monotonic() + 5  # spare the controller
        try:
            # --all shows hidden partitions. With --clusters there are headings even without a job.
            return self.name in _slurm("squeue", "--all", *self.clusters, "--format=%j", f"--name={self.name}")
        except UserError:  # a busy controller says nothing about the jobs
            return True

    def close(self) -> None:
        cancel_leftovers()
