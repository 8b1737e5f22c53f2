"""Running jobs on this machine, in workers that live for a whole step so that they import once."""

import contextlib
import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing.connection import wait

from hushvote.jobs import worker
from hushvote.jobs.job import Job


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


def _as_completed(futures: Collection[Future[int]]) -> Iterator[Future[int]]:
    """Wakes now and then: a signal that lands on another thread is only handled once this one runs."""
    ended: queue.SimpleQueue[Future[int]] = queue.SimpleQueue()
    for future in futures:
        future.add_done_callback(ended.put)
    left = len(futures)
    while left:
        with contextlib.suppress(queue.Empty):
            yield ended.get(timeout=0.2)
            left -= 1


class Local:
    def __init__(self, workers: int) -> None:
        self.workers = workers
        self.pool: ProcessPoolExecutor | None = None
        self.groups: set[int] = set()

    def run(self, jobs: list[Job]) -> Iterator[Job]:
        """Yield each job as it ends. After a failure, jobs that have not started are dropped."""
        # Spawned workers start on demand, and inherit neither the lock nor each other's sentinels.
        self.pool = self.pool or ProcessPoolExecutor(self.workers, multiprocessing.get_context("spawn"), _start_worker)
        futures = {self.pool.submit(worker.run, job.description): job for job in jobs}
        self.groups |= {child.pid for child in multiprocessing.active_children() if child.pid}
        for future in _as_completed(futures):
            if not future.cancelled():
                if future.exception() or future.result():
                    for other in futures:
                        other.cancel()
                yield futures[future]

    def close(self) -> None:
        for child in multiprocessing.active_children():
            self.groups.add(child.pid or 0)
            child.kill()
        for group in self.groups - {0}:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
        if self.pool:
            self.pool.shutdown(cancel_futures=True)
