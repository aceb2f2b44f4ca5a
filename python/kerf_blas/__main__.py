"""usage: python -m kerf_blas [--summary] SCRIPT [ARGUMENT ...]
       python -m kerf_blas [--summary] -m MODULE [ARGUMENT ...]
       python -m kerf_blas enable | disable | status

Runs NumPy, SciPy and scikit-learn on Kerf.

  SCRIPT, -m MODULE  Run it, and its Python children, on Kerf. Options such as -c work too.
  --summary          At exit, print the calls that Kerf served.
  enable, disable    Turn Kerf on or off for every Python of this environment, notebooks included.
  status             Tell whether NumPy and SciPy reach Kerf, by calling them.
"""

import sys

from . import __version__, _status, _switch
from ._run import run

COMMANDS = {"enable": _switch.enable, "disable": _switch.disable, "status": _status.report}


def main(arguments: "list[str]") -> "int | str":
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__, end="")
        return 0
    if arguments == ["--version"]:
        print(f"kerf-blas {__version__}")
        return 0
    summary = arguments[:1] == ["--summary"]
    rest = arguments[summary:]
    if not rest or (rest[0] in COMMANDS and len(arguments) > 1):
        print(__doc__, end="", file=sys.stderr)
        return 2
    if rest[0] not in COMMANDS:
        return run(rest, summary)
    try:
        return COMMANDS[rest[0]]()
    except (OSError, RuntimeError) as error:
        return f"kerf_blas: {error}"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
