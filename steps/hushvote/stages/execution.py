"""Running one stage: check what came before, then bring its jobs up to date."""

import atexit
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from hushvote import cli
from hushvote.errors import Problems, UserError, notice
from hushvote.experiment import layout
from hushvote.experiment.config import Request, options_of, read_request
from hushvote.experiment.experiment import Experiment
from hushvote.experiment.inputs import Inputs, find_inputs
from hushvote.experiment.options import LAST_STAGE, Options
from hushvote.files import read_json, write_json
from hushvote.jobs.job import Job
from hushvote.jobs.ledger import Ledger
from hushvote.jobs.lock import lock_work_dir
from hushvote.jobs.runner import Executor, JobFailed, Runner, summarise
from hushvote.stages import prepare_data
from hushvote.stages.stages import STAGES, usage
lazy from hushvote.jobs.cluster import Launcher, Slurm, cancel_leftovers
lazy from hushvote.jobs.local import Local
lazy from hushvote.stages.check_inputs import check_inputs


def _executor(options: Options, caller: Path) -> Executor:
    if options.cmd in ((), ("local",)):
        return Local(options.nj)
    cluster = Slurm if options.cmd[0] == "slurm" else Launcher
    logs = layout.LOGS / "arrays"
    return cluster(list(options.cmd), tasks=options.nj, caller=caller, logs=logs, nfs_wait=options.nfs_wait)


def _check_inputs(inputs: Inputs, options: Options, problems: Problems, *, with_lexicon: bool) -> None:
    for message in dict.fromkeys(check_inputs(inputs, options.normalise, problems, with_lexicon=with_lexicon)):
        notice(message)
    problems.refuse()


def _enter_work_dir(options: Options) -> None:
    if not options.dry_run:
        options.work_dir.mkdir(parents=True, exist_ok=True)
        os.chdir(options.work_dir)
        lock_work_dir()
    elif options.work_dir.is_dir():
        os.chdir(options.work_dir)
    else:  # a dry run creates nothing, so an empty folder stands in
        os.chdir(empty := tempfile.mkdtemp())
        atexit.register(os.rmdir, empty)


class StageRun:
    """`shared` is the folder in which run.sh's stages find the request and leave what they have learnt."""

    def __init__(self, number: int, arguments: Sequence[str], shared: Path | None) -> None:
        self.number, self.shared = number, shared
        self.request = (
            Request(**read_json(shared / "request.json")) if shared else read_request(arguments, resuming=number > 0)
        )
        os.chdir(self.request.caller)
        os.environ.update(self.request.environment)
        self.options = options = options_of(self.request)
        self.first, self.last = (options.stage, min(options.stop_stage, LAST_STAGE)) if shared else (number, number)

        problems = Problems()
        inputs = find_inputs(
            options, problems, may_download=number == 0 and not options.dry_run, may_fetch_models=number == self.first
        )
        if problems:
            _check_inputs(inputs, options, problems, with_lexicon=not options.recognisers)
        self.experiment = Experiment(self.request, options, inputs)
        _enter_work_dir(options)
        self.ledger = Ledger(shared / "probed.json" if shared else None)

    def _jobs(self, number: int) -> list[Job]:
        return list(STAGES[number].jobs(self.experiment))

    def _advice(self, stage: int) -> str:
        running = {
            name: self.request.typed[name]
            for name in ("nj", "cmd", "nfs_wait", "stop_stage")
            if name in self.request.typed
        }
        return self.request.command(**running, stage=str(stage))

    def _check_earlier_stages(self) -> list[int]:
        """The stale stages before the first, if the run may go on from them."""
        stages = list(map(self._jobs, range(self.first)))
        reasons = self.ledger.forecast(job for jobs in stages for job in jobs)
        stale = [number for number, jobs in enumerate(stages) if any(str(job.output) in reasons for job in jobs)]
        if not stale:
            return []
        # The report can do with whatever has been made.
        later = [job for number in range(self.first, min(self.last + 1, LAST_STAGE)) for job in self._jobs(number)]
        needed = {folder for job in later for folder in self.ledger.folders_read_by(job)}
        if self.first == LAST_STAGE:
            needed = {str(system.folder) for system in self.experiment.baselines}
        damaged = [(number, job) for number in stale for job in stages[number] if self.ledger.damage(job.output)]
        missing = [number for number, job in damaged if str(job.output) in needed]
        if self.options.allow_stale and not missing:
            return stale
        first = min(number for number, _ in damaged) if self.options.allow_stale else stale[0]
        why = summarise(
            {str(job.output): reasons[str(job.output)] for job in stages[first] if str(job.output) in reasons}
        )
        state = "has not been run in full" if any(number == first for number, _ in damaged) else "is out of date"
        lines = [f"stage {first} {state}:", *why, f"Run it first: {self._advice(first)}"]
        raise UserError(
            "\n".join(lines if missing else [*lines, "or add --allow-stale true to go on with marked results."])
        )

    def _begin(self) -> list[int]:
        """What only the run's first stage does. Returns the stale stages before it."""
        for message in self.experiment.inputs.notices:
            notice(message)
        if not self.options.force:
            prepare_data.refuse_another_corpus(self.experiment)
        if stale := self._check_earlier_stages():
            notice(f"going on although these stages are out of date: {', '.join(map(str, stale))}")
        if self.first > 0:
            prepare_data.refuse_copies(self.experiment, self.ledger)
        elif self.ledger.forecast(self._jobs(0)):
            _check_inputs(
                self.experiment.inputs, self.options, Problems(), with_lexicon=bool(self.experiment.kaldi_models)
            )
        if not self.options.dry_run:
            cancel_leftovers()
            for command in (*self.options.front_ends.values(), *self.options.recognisers.values()):
                command.mark_as_own()
            if not stale:
                self.request.remember()
        if self.shared:
            write_json(self.shared / "stale.json", stale)
        return stale

    def _print_forecast(self, own: list[Job]) -> None:
        before = [job for number in range(self.first, self.number) for job in self._jobs(number)]
        reasons = self.ledger.forecast([*before, *own], force=self.options.force)
        lines = [f"  would run {job.output}: {reasons[str(job.output)]}" for job in own if str(job.output) in reasons]
        print("\n".join(lines or ["  up to date"]))

    def _run_jobs(self, jobs: list[Job]) -> None:
        started, done = time.monotonic(), 0
        if expected := self.ledger.forecast(jobs, force=self.options.force):
            print("\n".join(summarise(expected)), file=sys.stderr)
            executor = _executor(self.options, Path(self.request.caller))
            runner = Runner(self.ledger, executor, logs=layout.LOGS, environment=self.request.environment)
            try:
                done = runner.run(jobs, expected, force=self.options.force)
            except (JobFailed, OSError) as error:
                raise UserError(f"{error}\nOnce that is fixed, go on with: {self._advice(self.number)}") from None
        summary = f"ran {done} of {len(jobs)} jobs in {time.monotonic() - started:.0f} s" if done else "up to date"
        print(f"  {summary if jobs else 'not part of this run'}", file=sys.stderr)

    def run(self) -> None:
        print(STAGES[self.number].title, file=sys.stdout if self.options.dry_run else sys.stderr)
        stale = read_json(self.shared / "stale.json") if self.shared and self.number > self.first else self._begin()
        self.experiment.stale_stages = stale
        jobs = self._jobs(self.number)
        if self.options.dry_run:
            self._print_forecast(jobs)
            return
        self._run_jobs(jobs)
        if self.number == 0:
            prepare_data.refuse_copies(self.experiment, self.ledger)
        if self.number == LAST_STAGE:
            print((layout.RESULTS / "RESULTS.md").read_text(encoding="utf-8"))
            print(f"The report is {(layout.RESULTS / 'report.html').absolute()}")


def run_step(module: ModuleType) -> None:
    """Run the stage of this module, alone or for run.sh."""
    number = [stage.module for stage in STAGES].index(module)
    if {"--help", "-h"} & set(sys.argv[1:]):
        print(usage(Path(sys.argv[0]).name, [STAGES[number]]))
        return

    def main() -> None:
        shared = os.environ.pop("HUSHVOTE_RUN", None)  # a command that this stage starts may be a run of its own
        stage = StageRun(number, sys.argv[1:], Path(shared) if shared else None)
        try:
            stage.run()
        finally:
            if not stage.options.dry_run:
                stage.ledger.cache.save()

    cli.run(main)
