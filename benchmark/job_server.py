"""The jobs' side of demo.py."""

import sys
import time
from collections.abc import Callable, Mapping


def measure(job: Callable[[], float]) -> tuple[float, float]:
    """Runs it twice, and more often if it is short."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < 0.15:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def serve(jobs: Mapping[str, Callable[[], float]]) -> None:
    """Prints the names. For each that it then reads: the best time, and a figure of the result."""
    print(*jobs, flush=True)
    for name in sys.stdin:
        print(*measure(jobs[name.strip()]), flush=True)
