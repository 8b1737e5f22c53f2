"""Bringing units up to date, in waves of those whose inputs are ready."""

import contextlib
import graphlib
import shutil
import sys
import uuid
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from hushvote.errors import UserError
from hushvote.jobs.job import Job
from hushvote.jobs.ledger import STATE, Ledger
from hushvote.jobs.unit import Unit

SCRATCH = STATE / "scratch"


class Executor(Protocol):
    def run(self, jobs: list[Job]) -> Iterator[Job]: ...
    def close(self) -> None: ...


class JobFailed(UserError):
    def __init__(self, job: Job, others: int) -> None:
        tail = "\n".join(f"  | {line}" for line in job.log_tail())
        more = f" (and {others} more)" * bool(others)
        super().__init__(f"{job.units[0].output} failed{more}. The end of {job.log.absolute()}:\n{tail}")


def summarise(reasons: dict[str, str]) -> list[str]:
    """One line for each reason to run units."""
    example = {reason: output for output, reason in reversed(reasons.items())}
    return [
        f"  {example[reason]}{f' and {units - 1} more' * (units > 1)}: {reason}"
        for reason, units in Counter(reasons.values()).items()
    ]


def _jobs(units: list[Unit], logs: Path) -> list[Job]:
    batches: dict[str, list[Unit]] = {}
    for unit in units:
        batches.setdefault(unit.batch or unit.output, []).append(unit)
    jobs = [Job(batch, logs / f"{name}.log", SCRATCH / uuid.uuid4().hex) for name, batch in batches.items()]
    for job in jobs:
        job.describe()
    return sorted(jobs, key=lambda job: -len(job.units))


def run_units(units: list[Unit], ledger: Ledger, executor: Executor, *, logs: Path, force: bool = False) -> int:
    """Run what is out of date, and return how many units that was."""
    by_output = {unit.output: unit for unit in units}
    expected = ledger.forecast(units, set(by_output) if force else set())
    if not expected:
        return 0
    from tqdm import tqdm

    order = graphlib.TopologicalSorter({name: ledger.producers(by_output[name]) & expected.keys() for name in expected})
    order.prepare()
    shutil.rmtree(SCRATCH, ignore_errors=True)
    print("\n".join(summarise(expected)), file=sys.stderr)
    interval = 0.5 if sys.stderr.isatty() else 30
    progress = tqdm(
        total=len(expected),
        smoothing=0,
        mininterval=interval,
        maxinterval=60,
        bar_format="  {percentage:3.0f}% |{bar:30}| {n}/{total} units, {elapsed} gone, {remaining} left",
    )
    done = 0
    with progress, contextlib.closing(executor):
        while ready := set(order.get_ready()):
            # An input that was redone may have come out the same, which spares its readers.
            due = [unit for unit in units if unit.output in ready and (force or ledger.reason(unit))]
            progress.update(len(ready) - len(due))
            fingerprints = {unit.output: ledger.fingerprint(unit) for unit in due}
            failed = []
            for job in executor.run(_jobs(due, logs)) if due else ():
                if (made := job.made()) is None:
                    failed.append(job)
                    continue
                for index, unit in enumerate(job.units):
                    ledger.commit(unit, fingerprints[unit.output], job.scratch / str(index), made[index])
                shutil.rmtree(job.scratch, ignore_errors=True)
                progress.update(len(job.units))
            if failed:
                shutil.rmtree(SCRATCH, ignore_errors=True)  # first, as the disk may be full
                for job in failed:
                    job.close_log()
                raise JobFailed(failed[0], len(failed) - 1)
            done += len(due)
            order.done(*ready)
    return done
