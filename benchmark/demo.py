"""Runs jobs.py on NumPy's own BLAS, then with Kerf preloaded. Usage: demo.py libkerf.so"""

import ctypes
import json
import math
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

import numpy
import threadpoolctl

ROUNDS, REPEATS = 3, 3
Results = dict[str, tuple[float, float]]


def run_jobs(repeats: int, **variables: str) -> tuple[Results, str]:
    command = [sys.executable, str(Path(__file__).with_name("jobs.py")), str(repeats)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"The jobs failed:\n{done.stderr}")
    return json.loads(done.stdout), done.stderr


def other_blas() -> str:
    for info in threadpoolctl.threadpool_info():
        if info["user_api"] == "blas":
            return f"{info['internal_api']} {info['version']} ({info.get('architecture')} kernels)"
    return "the system's BLAS"


def main(library: Path) -> None:
    baseline = other_blas()
    kerf = ctypes.CDLL(str(library))
    kerf.kerf_arch.restype = ctypes.c_char_p
    print(f"NumPy {numpy.__version__} on {baseline},")
    print(f"and with Kerf preloaded ({kerf.kerf_arch().decode()} kernels, ", end="")
    print(f"{kerf.kerf_get_num_threads()} threads). This takes a minute.\n", flush=True)

    summary = run_jobs(1, LD_PRELOAD=str(library), KERF_VERBOSE="summary")[1]
    served = re.search(r"summary: (\d+) calls", summary)
    if served is None:
        sys.exit("Kerf served no call: this NumPy does not reach a preloaded BLAS.")
    rounds = [
        (run_jobs(REPEATS)[0], run_jobs(REPEATS, LD_PRELOAD=str(library))[0]) for _ in range(ROUNDS)
    ]

    print(f"{'job':18}{'alone':>10}{'with Kerf':>12}{'speed-up':>10}")
    gains = []
    for job in rounds[0][0]:
        if not all(math.isclose(a[job][1], b[job][1], rel_tol=1e-3) for a, b in rounds):
            sys.exit(f"The results of {job} differ.")
        alone, preloaded = (min(pair[side][job][0] for pair in rounds) for side in (0, 1))
        gains.append(alone / preloaded)
        print(f"{job:18}{alone * 1e3:7.0f} ms{preloaded * 1e3:9.0f} ms{gains[-1]:10.2f}")
    print(f"{'geometric mean':40}{statistics.geometric_mean(gains):10.2f}")
    print(f"\nThe results agree, and Kerf served {served[1]} calls in each pass.")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_file():
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
