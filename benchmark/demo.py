"""Times jobs on their own BLAS and on Kerf, by turns. It needs the kerf-blas package.

Usage: demo.py [FILE], where the file of jobs is jobs.py by default.
"""

import math
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

ROUNDS = 3
JOBS = sys.argv[1] if sys.argv[1:] else str(Path(__file__).with_name("jobs.py"))
ON_KERF = "-m", "kerf_blas"


class Run(NamedTuple):
    seconds: float
    result: float


class Worker:
    def __init__(self, requests: IO[str], answers: IO[str]) -> None:
        self.requests, self.answers = requests, answers
        self.jobs = self.answer()

    def answer(self) -> list[str]:
        return self.answers.readline().split() or sys.exit(f"{JOBS} failed.")

    def run(self, job: str) -> Run:
        time.sleep(0.15)  # Lets the threads of the last job go to sleep.
        print(job, file=self.requests, flush=True)
        return Run(*map(float, self.answer()))


@contextmanager
def worker(*way: str) -> Iterator[Worker]:
    command = sys.executable, *way, JOBS
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as one:
        assert one.stdin and one.stdout
        yield Worker(one.stdin, one.stdout)


def compare(job: str, alone: Worker, on_kerf: Worker) -> float:
    """A shared machine's speed drifts, so only neighbouring runs are compared."""
    pairs = [(alone.run(job), on_kerf.run(job)) for _ in range(ROUNDS)]
    if not all(math.isclose(a.result, b.result, rel_tol=1e-3) for a, b in pairs):
        sys.exit(f"The results of {job} differ.")
    times = sorted(((a.seconds, b.seconds) for a, b in pairs), key=lambda pair: pair[0] / pair[1])
    before, after = times[ROUNDS // 2]
    print(f"{job:18}{before * 1e3:7.1f} ms{after * 1e3:9.1f} ms{before / after:10.2f}", flush=True)
    return before / after


def main() -> None:
    status = subprocess.check_output([sys.executable, *ON_KERF, "status"], text=True)
    if status.count("uses its own BLAS now, and Kerf once") != 2:
        sys.exit(f"NumPy and SciPy must be able to reach Kerf, and not be on it yet.\n{status}")
    print(f"{status.splitlines()[0]}, against the jobs' own BLAS.\n")
    print(f"{'job':18}{'alone':>10}{'with Kerf':>12}{'speed-up':>10}", flush=True)
    with worker() as alone, worker(*ON_KERF) as on_kerf:
        gains = [compare(job, alone, on_kerf) for job in alone.jobs]
    print(f"{'geometric mean':40}{statistics.geometric_mean(gains):10.2f}\n\nThe results agree.")


if __name__ == "__main__":
    main()
