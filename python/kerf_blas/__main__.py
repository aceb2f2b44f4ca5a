"""usage: python -m kerf_blas [--summary] SCRIPT [ARGUMENT ...]
       python -m kerf_blas [--summary] -m MODULE [ARGUMENT ...]
       python -m kerf_blas enable | disable | status

Runs NumPy, SciPy and scikit-learn on Kerf.

  SCRIPT, -m MODULE  Run it, and its children, on Kerf. Python's options, such as -c, work too.
  --summary          At exit, print the calls that Kerf served.
  enable, disable    Turn Kerf on or off for every Python of this environment, notebooks included.
  status             Tell whether NumPy and SciPy reach Kerf, by calling them.
"""

import os
import subprocess
import sys

from . import __version__, _library, _status, _switch

COMMANDS = {"enable": _switch.enable, "disable": _switch.disable, "status": _status.report}


def prepend(variable: str, item: str) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [item, os.environ.get(variable)]))


def run(arguments: "list[str]", summary: bool) -> int:
    command = [sys.executable, *subprocess._args_from_interpreter_flags()]  # type: ignore[attr-defined]
    command += ["-u"] * getattr(sys.stdout, "write_through", False) + arguments
    if _library.failure is not None:  # The import has said so.
        return subprocess.call(command)
    prepend("PYTHONPATH", os.path.join(os.path.dirname(__file__), "_children"))
    # For the children that do not read PYTHONPATH. The loader would split a path at a space.
    if _library.is_own_copy and " " not in _library.PATH:
        # Last, as a sanitizer's runtime must come first.
        os.environ["LD_PRELOAD"] = f"{os.environ.get('LD_PRELOAD', '')}:{_library.PATH}".lstrip(":")
    if summary:
        os.environ["KERF_VERBOSE"] = "summary"
    os.execv(sys.executable, command)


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
    try:
        return COMMANDS[rest[0]]() if rest[0] in COMMANDS else run(rest, summary)
    except (OSError, RuntimeError) as error:
        return f"kerf_blas: {error}"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
