"""The jobs that one worker takes, described in a file beside their log."""

import os
import pickle
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import read_json
from hushvote.jobs.job import Job
from hushvote.paths import PACKAGE, cache

WORKER = "hushvote.jobs.worker"
RECEIPT = "receipt.json"
ENDING = "# Ended with exit code"


def worker_command(*descriptions: Path) -> str:
    """The shell command that runs these batches in turn. It needs no environment, as a cluster may give none."""
    variables = {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")])),
        "HUSHVOTE_CACHE": str(cache()),
        "KALDI_ROOT": os.environ.get("KALDI_ROOT") and str(Path(os.environ["KALDI_ROOT"]).absolute()),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    environment = " ".join(f"{name}={shlex.quote(value or '')}" for name, value in variables.items())
    worker = [sys.executable, "-P", "-Xutf8", "-m", WORKER, *map(str, descriptions)]
    return f"cd {shlex.quote(str(Path.cwd()))} && {environment} {shlex.join(worker)}"


@dataclass(frozen=True, eq=False)
class Batch:
    jobs: list[Job]
    log: Path
    scratch: Path  # job i writes to scratch/i; the worker adds the receipt last
    environment: dict[str, str]  # what the config exports

    @property
    def description(self) -> Path:
        return self.log.with_suffix(".job")

    def _refuse_foreign_files(self) -> None:
        if self.log.exists():
            with self.log.open(encoding="utf-8", errors="replace") as log:
                first_line = log.readline()
            if not first_line or WORKER in first_line:
                return
        for path in (self.log, self.description):
            if path.exists():
                raise UserError(f"{path.absolute()} was not made by the recipe and is in its way; move it")

    def describe(self) -> None:
        """The description is only ever read by the worker that is started for it."""
        self._refuse_foreign_files()
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.log.write_text(f"# {worker_command(self.description)}\n", encoding="utf-8")
        self.description.write_bytes(pickle.dumps(self))

    def made(self) -> list[dict[str, str]] | None:
        """Each job's files with their digests, once all of them can be seen from here."""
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
