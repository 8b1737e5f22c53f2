"""Runs batches from their descriptions, alike on this machine and on a cluster."""

import os
import pickle
import shutil
import sys
import time
import traceback
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import digest_file, write_json
from hushvote.jobs.batch import ENDING, RECEIPT, Batch


def _files_made_by(batch: Batch) -> list[dict[str, str]]:
    os.environ.update(batch.environment)
    shutil.rmtree(batch.scratch, ignore_errors=True)  # a scheduler may start a job again
    outs = [batch.scratch / str(index) for index in range(len(batch.jobs))]
    for out in outs:
        out.mkdir(parents=True)
    type(batch.jobs[0]).run_together(batch.jobs, outs)
    return [
        {str(path.relative_to(out)): digest_file(path) for path in sorted(out.rglob("*")) if path.is_file()}
        for out in outs
    ]


def run(description: Path) -> int:
    """Run one batch, with all that it and its programs print going to its log. Returns its exit code."""
    started, batch = time.monotonic(), pickle.loads(description.read_bytes())
    with batch.log.open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    made = None
    try:
        made = _files_made_by(batch)
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
    except Exception:
        traceback.print_exc()
    code = int(made is None)
    print(f"{ENDING} {code} after {time.monotonic() - started:.1f} s", flush=True)
    if made is not None:
        write_json(batch.scratch / RECEIPT, made)
    return code


if __name__ == "__main__":
    sys.exit(max(run(Path(argument)) for argument in sys.argv[1:]))
