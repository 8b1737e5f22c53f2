"""CPU time, which drifts less than the clock on the wall."""

import resource
import time


def _cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work):
    """Its seconds, with those of the programs that it runs, and its result."""
    started = _cpu_seconds()
    result = work()
    return _cpu_seconds() - started, result


def fastest(work, times=3):
    """For short work: the first time also compiles and warms caches."""
    return min(timed(work)[0] for _ in range(times))
