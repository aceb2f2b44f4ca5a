"""Times jobs on their own BLAS and on Kerf, by turns. It needs the kerf-blas package.

Usage: demo.py [FILE], where the file of jobs is jobs.py by default.
"""

import math
import os
import re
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
# The package sets this, which helps OpenBLAS with no Kerf too. So both sides get it, and a third
# process shows its own effect.
TIMEOUT = "OPENBLAS_THREAD_TIMEOUT"
AS_SHIPPED = {name: value for name, value in os.environ.items() if name != TIMEOUT}
WITH_TIMEOUT = {TIMEOUT: "17", **os.environ}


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
def worker(variables: dict[str, str], *way: str) -> Iterator[Worker]:
    command, pipe = (sys.executable, *way, JOBS), subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=variables) as one:
        assert one.stdin and one.stdout
        yield Worker(one.stdin, one.stdout)


def compare(job: str, shipped: Worker, alone: Worker, on_kerf: Worker) -> tuple[float, float]:
    """The gains from Kerf and from the variable. Speeds drift, so only neighbours are compared."""
    rounds = [(shipped.run(job), alone.run(job), on_kerf.run(job)) for _ in range(ROUNDS)]
    if not all(math.isclose(a.result, b.result, rel_tol=1e-3) for _, a, b in rounds):
        sys.exit(f"The results of {job} differ.")
    times = [(a.seconds, b.seconds) for _, a, b in rounds]
    before, after = sorted(times, key=lambda pair: pair[0] / pair[1])[ROUNDS // 2]
    effect = statistics.median(first.seconds / second.seconds for first, second, _ in rounds)
    figures = f"{before * 1e3:7.1f} ms{after * 1e3:9.1f} ms{before / after:10.2f}{effect:10.2f}"
    print(f"{job:18}{figures}", flush=True)
    return before / after, effect


def main() -> None:
    status = subprocess.check_output([sys.executable, *ON_KERF, "status"], text=True)
    if len(re.findall(r"^(NumPy|SciPy) .* uses its own BLAS now", status, re.MULTILINE)) != 2:
        sys.exit(f"NumPy and SciPy must be able to reach Kerf, and not be on it yet.\n{status}")
    print(f"{status.splitlines()[0]}, against the jobs' own BLAS.")
    print(f"Both sides have {TIMEOUT}. The last column is its own gain, with no Kerf.\n")
    print(f"{'job':18}{'alone':>10}{'with Kerf':>12}{'speed-up':>10}{'timeout':>10}", flush=True)
    with (
        worker(AS_SHIPPED) as shipped,
        worker(WITH_TIMEOUT) as alone,
        worker(WITH_TIMEOUT, *ON_KERF) as on_kerf,
    ):
        gains = [compare(job, shipped, alone, on_kerf) for job in alone.jobs]
    means = (statistics.geometric_mean(column) for column in zip(*gains, strict=True))
    print(f"{'geometric mean':40}" + "".join(f"{mean:10.2f}" for mean in means))
    print("\nThe results agree.")


if __name__ == "__main__":
    main()
