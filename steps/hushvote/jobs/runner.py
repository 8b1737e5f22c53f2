"""Bringing jobs up to date. Each starts once its inputs are made, and those with most work behind them go first."""

import contextlib
import graphlib
import shutil
import sys
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol

lazy from tqdm import tqdm

from hushvote.errors import UserError
from hushvote.jobs.batch import Batch
from hushvote.jobs.job import Job
from hushvote.jobs.ledger import STATE, Ledger

SCRATCH = STATE / "scratch"
REFRESH_SECONDS = (0.5, 30)  # on a terminal, and in a log
PROGRESS = "  {percentage:3.0f}% |{bar:30}| {desc}, {elapsed} gone, {remaining} left"


class Executor(Protocol):
    def room(self, running: int) -> int:
        """How many more batches may start now."""

    def start(self, batches: list[Batch]) -> None: ...

    def wait(self) -> list[Batch]:
        """The batches that have ended, after a short wait for one."""

    def close(self) -> None: ...


class JobFailed(UserError):
    def __init__(self, batches: list[Batch]) -> None:
        first = batches[0]
        tail = "\n".join(f"  | {line}" for line in first.log_tail())
        more = f" (and {len(batches) - 1} more)" if len(batches) > 1 else ""
        super().__init__(f"{first.jobs[0].output} failed{more}. The end of {first.log.absolute()}:\n{tail}")


def summarise(reasons: dict[str, str]) -> list[str]:
    """One line for each reason to run jobs."""
    example = {reason: output for output, reason in reversed(reasons.items())}
    return [
        f"  {example[reason]} and {jobs - 1} more: {reason}" if jobs > 1 else f"  {example[reason]}: {reason}"
        for reason, jobs in Counter(reasons.values()).items()
    ]


def _longest_chains(jobs: Mapping[str, Job], needs: Mapping[str, set[str]]) -> dict[str, float]:
    """Each job's work, with that of the longest chain of jobs that waits for it. Makers come before readers."""
    behind = dict.fromkeys(jobs, 0.0)
    for output, job in reversed(list(jobs.items())):
        behind[output] += job.work
        for needed in needs[output]:
            behind[needed] = max(behind[needed], behind[output])
    return behind


class Runner:
    def __init__(self, ledger: Ledger, executor: Executor, *, logs: Path, environment: dict[str, str]) -> None:
        self.ledger, self.executor, self.logs, self.environment = ledger, executor, logs, environment
        self.ready: dict[Path, list[Job]] = {}  # by batch
        self.running: dict[Batch, list[dict[str, str]]] = {}  # with their jobs' fingerprints as they were at the start

    def _start(self, chains: Mapping[str, float]) -> None:
        room = self.executor.room(len(self.running))
        if room <= 0 or not self.ready:
            return
        batches = []
        for name in sorted(self.ready, key=lambda name: -sum(chains[str(job.output)] for job in self.ready[name]))[
            :room
        ]:
            batch = Batch(self.ready.pop(name), self.logs / f"{name}.log", SCRATCH / uuid.uuid4().hex, self.environment)
            batch.describe()
            self.running[batch] = list(map(self.ledger.fingerprint, batch.jobs))
            batches.append(batch)
        self.executor.start(batches)

    def _commit(self, batch: Batch) -> bool:
        """Whether the batch has made its outputs, which are then in place."""
        fingerprints, made = self.running.pop(batch), batch.made()
        for index, files in enumerate(made or ()):
            self.ledger.commit(batch.jobs[index].output, fingerprints[index], batch.scratch / str(index), files)
        shutil.rmtree(batch.scratch, ignore_errors=True)
        return made is not None

    def run(self, every_job: Iterable[Job], expected: Mapping[str, str], *, force: bool) -> int:
        """Run the `expected` jobs that prove to be out of date, and return how many that was."""
        jobs = {str(job.output): job for job in every_job if str(job.output) in expected}
        needs = {output: (self.ledger.folders_read_by(job) & jobs.keys()) - {output} for output, job in jobs.items()}
        order, chains = graphlib.TopologicalSorter(needs), _longest_chains(jobs, needs)
        order.prepare()
        shutil.rmtree(SCRATCH, ignore_errors=True)
        interval = REFRESH_SECONDS[0] if sys.stderr.isatty() else REFRESH_SECONDS[1]
        total = sum(job.work for job in jobs.values())
        progress = tqdm(
            desc=f"0/{len(jobs)} jobs", total=total, smoothing=0, mininterval=interval, miniters=0, bar_format=PROGRESS
        )
        failed: list[Batch] = []
        done = spared = 0
        with progress, contextlib.closing(self.executor):
            while self.running or (order.is_active() and not failed):
                while outputs := order.get_ready():
                    for output in outputs:
                        if force or self.ledger.reason(jobs[output]):
                            self.ready.setdefault(jobs[output].batch, []).append(jobs[output])
                        else:  # an input that was redone has come out the same
                            order.done(output)
                            progress.total, spared = max(progress.total - jobs[output].work, progress.n), spared + 1
                if not failed:
                    self._start(chains)
                for batch in self.executor.wait() if self.running else ():
                    if not self._commit(batch):
                        failed.append(batch)
                        continue
                    order.done(*(str(job.output) for job in batch.jobs))
                    done += len(batch.jobs)
                    progress.set_description_str(f"{done}/{len(jobs) - spared} jobs", refresh=False)
                    progress.update(min(sum(job.work for job in batch.jobs), progress.total - progress.n))
        for batch in failed:
            batch.close_log()
        if failed:
            raise JobFailed(failed)
        return done
