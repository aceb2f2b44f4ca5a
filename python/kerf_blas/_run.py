"""Runs a program on Kerf, with or without a summary of its calls."""

import os
import runpy
import signal
import subprocess
import sys

from . import _library
from ._program import CannotStart, Program, environment_on_kerf


def run(program: Program) -> int:
    if _library.failure is not None:  # The import has said so.
        return subprocess.call(program.command)
    os.environ.update(environment_on_kerf())
    if program.can_run_in_this_python():
        return run_here(*program.for_python)
    command = program.command_on_kerf()
    for number in signal.SIGPIPE, signal.SIGXFSZ:  # Python ignores these, and so would the program.
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execv(command[0], command)
    except OSError as error:
        raise CannotStart(f"cannot run {command[0]}: {error.strerror}") from None


def run_with_summary(program: Program) -> int:
    """This process waits and prints, so that there is a summary however the program ends."""
    if _library.failure is not None:
        return run(program)
    from . import _child, _counting
    from ._summary import Summary

    with _counting.TallyFile() as tallies, _child.holding_signals():
        variables = {**environment_on_kerf(), **tallies.variables}
        ending = _child.run(program.command_on_kerf(), variables)
        print(Summary(tallies.read()), file=sys.stderr)
    return _child.pass_on(ending.status)


def run_here(first: str, *rest: str) -> int:
    sys.argv = [first, *rest[first in ("-c", "-m") :]]
    if first == "-m":
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
        return 0
    is_file = first not in ("-c", "-")
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = os.path.dirname(os.path.realpath(first)) if is_file else ""
    if is_file and not first.endswith(".py"):  # It may be a folder, an archive or bytecode.
        runpy.run_path(first, run_name="__main__")
        return 0
    main = sys.modules["__main__"] = type(sys)("__main__")
    if is_file:
        main.__file__ = os.path.abspath(first)
        with open(first, "rb") as script:
            code = compile(script.read(), main.__file__, "exec")
    else:
        code = compile(rest[0] if first == "-c" else sys.stdin.read(), "<string>", "exec")
    exec(code, vars(main))
    return 0
