"""Runs jobs.py on NumPy's own BLAS, and then on Kerf. It needs the kerf-blas package."""

import json
import math
import re
import statistics
import subprocess
import sys
from pathlib import Path

ROUNDS, REPEATS = 2, 3
JOBS = str(Path(__file__).with_name("jobs.py"))
ON_KERF = "-m", "kerf_blas"
Results = dict[str, tuple[float, float]]


def python(*arguments: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"python {' '.join(arguments)} failed:\n{done.stderr}")
    return done


def run_jobs(*way: str) -> Results:
    results: Results = json.loads(python(*way, JOBS, str(REPEATS)).stdout)
    return results


def main() -> None:
    status = python(*ON_KERF, "status").stdout
    if "reaches Kerf" in status:
        sys.exit("Kerf is already enabled or preloaded, so there is nothing to compare it with.")
    print(f"{status.splitlines()[0]}, against NumPy's own BLAS.\n", flush=True)

    summary = python(*ON_KERF, "--summary", JOBS, "1").stderr
    served = re.search(r"summary: (\d+) calls", summary)
    if served is None:
        sys.exit(f"Kerf served no call.\n{status}")
    rounds = [(run_jobs(), run_jobs(*ON_KERF)) for _ in range(ROUNDS)]

    print(f"{'job':18}{'alone':>10}{'with Kerf':>12}{'speed-up':>10}")
    gains = []
    for job in rounds[0][0]:
        if not all(math.isclose(a[job][1], b[job][1], rel_tol=1e-3) for a, b in rounds):
            sys.exit(f"The results of {job} differ.")
        alone, on_kerf = (min(pair[side][job][0] for pair in rounds) for side in (0, 1))
        gains.append(alone / on_kerf)
        print(f"{job:18}{alone * 1e3:7.0f} ms{on_kerf * 1e3:9.0f} ms{gains[-1]:10.2f}")
    print(f"{'geometric mean':40}{statistics.geometric_mean(gains):10.2f}")
    print(f"\nThe results agree, and Kerf served {served[1]} calls in each pass.")


if __name__ == "__main__":
    main()
