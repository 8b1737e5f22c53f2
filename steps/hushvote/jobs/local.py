"""Running jobs on this machine, in workers that live for a whole step so that they import once."""

import contextlib
import multiprocessing
import os
import queue
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import wait

from hushvote.jobs import worker
from hushvote.jobs.batch import Batch


def _start_worker() -> None:
    """Lead a process group, which holds the programs that jobs start, and take it along if the step dies."""
    os.setpgid(0, 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def follow_parent() -> None:
        wait([parent.sentinel])
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=follow_parent, daemon=True).start()


class Local:
    def __init__(self, workers: int) -> None:
        self.workers = workers
        self.pool: ProcessPoolExecutor | None = None
        self.groups: set[int] = set()
        self.finished: queue.SimpleQueue[Batch] = queue.SimpleQueue()

    def room(self, running: int) -> int:
        return self.workers - running

    def start(self, batches: list[Batch]) -> None:
        # Spawned workers start on demand, and inherit neither the lock nor each other's sentinels.
        self.pool = self.pool or ProcessPoolExecutor(self.workers, multiprocessing.get_context("spawn"), _start_worker)
        for batch in batches:
            try:
                future = self.pool.submit(worker.run, batch.description)
                future.add_done_callback(lambda _, batch=batch: self.finished.put(batch))  # type: ignore[misc]
            except BrokenProcessPool:  # a worker was killed while idle
                self.finished.put(batch)
        self.groups |= {child.pid for child in multiprocessing.active_children() if child.pid}

    def wait(self) -> list[Batch]:
        """Wakes now and then: a signal that lands on another thread is only handled once this one runs."""
        with contextlib.suppress(queue.Empty):
            return [self.finished.get(timeout=0.2)]
        return []

    def close(self) -> None:
        for child in multiprocessing.active_children():
            self.groups.add(child.pid or 0)
            child.kill()
        for group in self.groups - {0}:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
        if self.pool:
            self.pool.shutdown(cancel_futures=True)
