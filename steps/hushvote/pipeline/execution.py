"""Running one stage: check what came before, then bring its units up to date."""

import atexit
import os
import shlex
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from hushvote.cli import join_options
from hushvote.errors import Problems, UserError, notice
from hushvote.jobs.cluster import Launcher, Slurm, cancel_leftovers
from hushvote.jobs.ledger import Ledger
from hushvote.jobs.local import Local
from hushvote.jobs.lock import lock_work_dir
from hushvote.jobs.runner import Executor, JobFailed, run_units, summarise
from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.config import load_options, remember_data
from hushvote.pipeline.experiment import Experiment
from hushvote.pipeline.inputs import Inputs, find_inputs
from hushvote.pipeline.options import LAST_STAGE, Options
from hushvote.pipeline.prepare_data import refuse_copies
from hushvote.pipeline.provenance import typed_command
from hushvote.pipeline.stages import planner, title


def _executor(options: Options) -> Executor:
    if options.cmd in ((), ("local",)):
        return Local(options.nj)
    cluster = Slurm if options.cmd[0] == "slurm" else Launcher
    logs = Path(layout.LOGS, "arrays")
    return cluster(list(options.cmd), tasks=options.nj, caller=options.caller, logs=logs, nfs_wait=options.nfs_wait)


def _command_from(stage: int) -> str:
    typed = typed_command()
    if "HUSHVOTE_COMMAND" not in os.environ:
        return shlex.join(["run.sh", *typed[1:], f"--stage={stage}"])
    return shlex.join([*(word for word in join_options(typed) if not word.startswith("--stage=")), f"--stage={stage}"])


def _check_inputs(inputs: Inputs, options: Options, problems: Problems) -> None:
    from hushvote.pipeline.check_inputs import check_inputs

    for message in dict.fromkeys(check_inputs(inputs, options.normalise, problems)):
        notice(message)
    problems.refuse()


def _check_earlier(stages: list[list[Unit]], ledger: Ledger, options: Options) -> list[int]:
    """The stale stages among these, if the run may go on from them."""
    reasons = ledger.forecast([unit for units in stages for unit in units], set())
    stale = [number for number, units in enumerate(stages) if any(unit.output in reasons for unit in units)]
    missing = [number for number in stale if any(map(ledger.damage, stages[number]))]
    if blocking := missing if options.allow_stale else stale:
        first = blocking[0]
        why = "\n".join(
            summarise({unit.output: reasons[unit.output] for unit in stages[first] if unit.output in reasons})
        )
        state = "has not been run in full" if first in missing else "is out of date"
        alternative = "" if missing else "\nor add --allow-stale true to go on with marked results."
        raise UserError(f"stage {first} {state}:\n{why}\nRun it first: {_command_from(first)}{alternative}")
    return stale


def _enter_work_dir(options: Options) -> None:
    if not options.dry_run:
        options.work_dir.mkdir(parents=True, exist_ok=True)
        os.chdir(options.work_dir)
        lock_work_dir()
        cancel_leftovers()
    elif options.work_dir.is_dir():
        os.chdir(options.work_dir)
    else:  # a dry run creates nothing, so an empty folder stands in
        os.chdir(empty := tempfile.mkdtemp())
        atexit.register(os.rmdir, empty)


def run_stage(number: int, arguments: Sequence[str]) -> None:
    is_alone = "HUSHVOTE_COMMAND" not in os.environ
    options = load_options(arguments, resuming=is_alone and number > 0)
    first = number if is_alone else options.stage
    problems = Problems()
    inputs = find_inputs(options, problems, may_download=number == 0 and not options.dry_run)
    if problems:
        _check_inputs(inputs, options, problems)
    experiment = Experiment(options, inputs)
    for message in inputs.notices if number == first else ():
        notice(message)

    _enter_work_dir(options)
    stages = [list(planner(stage).units(experiment)) for stage in range(min(number + 1, LAST_STAGE))]
    ledger = Ledger(unit for units in stages for unit in units)
    try:
        experiment.stale_stages = _check_earlier(stages[:first], ledger, options)
        if experiment.stale_stages and number == first:
            notice(f"going on although these stages are out of date: {', '.join(map(str, experiment.stale_stages))}")
        if number == LAST_STAGE:  # planned last, as it records what is stale
            stages.append(list(planner(number).units(experiment)))
            ledger.outputs |= {unit.output for unit in stages[number]}
        print(title(number), file=sys.stdout if options.dry_run else sys.stderr)
        if number == 0 and ledger.forecast(stages[0], set()):
            _check_inputs(inputs, options, problems)
        if options.dry_run:
            _foretell(stages[first:], ledger, options)
        else:
            if number > 0:
                refuse_copies(experiment, ledger)
            _run(number, stages[number], ledger, options)
            if number == 0:
                refuse_copies(experiment, ledger)
    finally:
        if not options.dry_run:
            ledger.cache.save()


def _foretell(stages: list[list[Unit]], ledger: Ledger, options: Options) -> None:
    chosen = [unit for units in stages for unit in units]
    reasons = ledger.forecast(chosen, {unit.output for unit in chosen if options.force})
    lines = [f"  would run {unit.output}: {reasons[unit.output]}" for unit in stages[-1] if unit.output in reasons]
    print("\n".join(lines or ["  up to date"]))


def _run(number: int, units: list[Unit], ledger: Ledger, options: Options) -> None:
    if number == 0:
        remember_data(options)
    started = time.monotonic()
    try:
        done = run_units(units, ledger, _executor(options), logs=Path(layout.LOGS), force=options.force)
    except (JobFailed, OSError) as error:
        raise UserError(f"{error}\nOnce that is fixed, go on with: {_command_from(number)}") from None
    summary = f"ran {done} of {len(units)} units in {time.monotonic() - started:.0f} s" if done else "up to date"
    print(f"  {summary if units else 'not part of this run'}", file=sys.stderr)
    if number == LAST_STAGE:
        print(Path(layout.RESULTS, "RESULTS.md").read_text(encoding="utf-8"))
        print(f"The report is {Path(layout.RESULTS, 'report.html').absolute()}")
