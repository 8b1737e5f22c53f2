"""One run at a time in a work directory. The kernel drops the lock when its holders die."""

import contextlib
import fcntl
import os
from pathlib import Path

from hushvote.errors import UserError
from hushvote.jobs.ledger import STATE

LOCK = STATE / "lock"
INHERITED = 9  # run.sh keeps the lock file open here, so that the lock spans its stages


def lock_work_dir() -> None:
    STATE.mkdir(exist_ok=True)
    descriptor = os.open(LOCK, os.O_WRONLY | os.O_CREAT, 0o666)
    with contextlib.suppress(OSError):
        if descriptor != INHERITED and os.path.sameopenfile(descriptor, INHERITED):
            os.close(descriptor)
            descriptor = INHERITED
    os.set_inheritable(descriptor, False)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(f"another run is using {Path.cwd()}; wait for it, or choose another --work-dir") from None
