"""Wall-clock timing."""

import time


def timed(work):
    """Its seconds and its result."""
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def fastest(work, times=3):
    """For short work: the first time also compiles and warms caches."""
    return min(timed(work)[0] for _ in range(times))
