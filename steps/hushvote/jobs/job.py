"""A job: the units that one worker takes, described in a file beside its log."""

import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import read_json, write_json
from hushvote.jobs.unit import Unit
from hushvote.places import PACKAGE

WORKER = "hushvote.jobs.worker"
RECEIPT = "receipt.json"
ENDING = "# Ended with exit code"


def worker_command(*descriptions: Path) -> str:
    """The shell command that runs these jobs one after another."""
    worker = [sys.executable, "-P", "-Xutf8", "-m", WORKER, *map(str, descriptions)]
    environment = f"PYTHONPATH={shlex.quote(str(PACKAGE.parent))} OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1"
    return f"cd {shlex.quote(str(Path.cwd()))} && {environment} {shlex.join(worker)}"


@dataclass(frozen=True)
class Job:
    units: list[Unit]
    log: Path
    scratch: Path  # unit i writes to scratch/i; the worker adds the receipt last

    @property
    def description(self) -> Path:
        return self.log.with_suffix(".json")

    def _refuse_foreign_files(self) -> None:
        if self.log.exists():
            with self.log.open(encoding="utf-8", errors="replace") as log:
                if not (line := log.readline()) or WORKER in line:
                    return
        for path in (self.log, self.description):
            if path.exists():
                raise UserError(f"{path.absolute()} was not made by the recipe and is in its way; move it")

    def describe(self) -> None:
        self._refuse_foreign_files()
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.log.write_text(f"# {worker_command(self.description)}\n", encoding="utf-8")
        calls = [{"inputs": unit.inputs, "values": {**unit.settings, **unit.notes}} for unit in self.units]
        first = self.units[0]
        write_json(
            self.description,
            {"task": first.task, "batch": bool(first.batch), "scratch": str(self.scratch), "calls": calls},
        )

    def made(self) -> list[dict[str, str]] | None:
        """Each unit's files with their digests, once all of them can be seen from here."""
        try:
            made = read_json(self.scratch / RECEIPT)
        except FileNotFoundError:
            return None
        seen = all((self.scratch / str(index) / name).exists() for index, files in enumerate(made) for name in files)
        return made if seen else None

    def log_tail(self, lines: int = 20) -> list[str]:
        return self.log.read_text(encoding="utf-8", errors="replace").splitlines()[-lines:]

    def failed(self) -> bool:
        last = "".join(self.log_tail(1))
        return last.startswith(ENDING) and not last.startswith(f"{ENDING} 0 ")

    def close_log(self) -> None:
        """End the log of a worker that could not."""
        if not any(line.startswith(ENDING) for line in self.log_tail(1)):
            with self.log.open("a", encoding="utf-8") as log:
                print(f"{ENDING} 137 (assumed: the job was killed, cancelled or never started)", file=log)
