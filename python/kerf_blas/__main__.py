"""usage: kerf-blas [--summary] PROGRAM [ARGUMENT ...]
       kerf-blas compare [--rounds N] PROGRAM [ARGUMENT ...]
       kerf-blas enable | disable | status

Runs NumPy, SciPy, scikit-learn and PyTorch on Kerf. `python -m kerf_blas` does the same.

  PROGRAM          Run it, and its Python children, on Kerf. It is a script, -m MODULE, or a
                   command of this environment such as pytest. Python's options work too.
  --summary        When it ends, print its calls of the BLAS and LAPACK, and who served them.
  compare          Run it several times with Kerf off and on, and print the times each way.
  --rounds N       The number of timed runs each way: 2 or more, and 3 by default.
  enable, disable  Turn Kerf on or off for every Python of this environment, notebooks included.
  status           Tell whether NumPy, SciPy and PyTorch reach Kerf, by calling them.
"""

import sys
from typing import Callable

from . import __version__, _status, _switch
from ._program import CannotStart, Program, UsageError
from ._run import run, run_with_summary

COMMANDS = {"enable": _switch.enable, "disable": _switch.disable, "status": _status.report}
DEFAULT_ROUNDS = 3
LEAST_ROUNDS = 2  # One run says nothing of the noise.


def program_in(arguments: "list[str]") -> Program:
    if arguments and arguments[0] in (*COMMANDS, "compare"):
        name = arguments[0]
        raise UsageError(f"{name} cannot come here. For a script of that name, write ./{name}")
    return Program(arguments)


def take_rounds(arguments: "list[str]") -> "tuple[int, list[str]]":
    """The number of rounds, and the arguments that follow it."""
    option, equals, value = "".join(arguments[:1]).partition("=")
    if option != "--rounds":
        return DEFAULT_ROUNDS, arguments
    if not equals:
        value = "".join(arguments[1:2])
    if not value.isdecimal() or int(value) < LEAST_ROUNDS:
        raise UsageError(f"--rounds needs a whole number of {LEAST_ROUNDS} or more, not {value!r}")
    return int(value), arguments[1 if equals else 2 :]


def with_plain_errors(work: "Callable[[], int]") -> "int | str":
    try:
        return work()
    except (OSError, RuntimeError) as error:
        return f"kerf-blas: {error}"


def dispatch(arguments: "list[str]") -> "int | str":
    first, rest = "".join(arguments[:1]), arguments[1:]
    if {"-h", "--help"} & {first, *(rest[:1] if first in (*COMMANDS, "compare") else [])}:
        print(__doc__, end="")
        return 0
    if arguments == ["--version"]:
        print(f"kerf-blas {__version__}")
        return 0
    if first in COMMANDS:
        if rest:
            raise UsageError(f"{first} takes no arguments")
        return with_plain_errors(COMMANDS[first])
    if first == "compare":
        from ._compare import compare

        rounds, rest = take_rounds(rest)
        return with_plain_errors(lambda: compare(program_in(rest), rounds))
    if first == "--summary":
        return with_plain_errors(lambda: run_with_summary(program_in(rest)))
    return run(Program(arguments))


def main() -> "int | str":
    """The console script's entry point. It returns what sys.exit takes."""
    try:
        return dispatch(sys.argv[1:])
    except UsageError as error:
        usage = __doc__.partition("\n\n")[0]
        print(f"{usage}\nkerf-blas: {error}", file=sys.stderr)
        return 2
    except CannotStart as error:
        print(f"kerf-blas: {error}", file=sys.stderr)
        return error.status


if __name__ == "__main__":
    sys.exit(main())
