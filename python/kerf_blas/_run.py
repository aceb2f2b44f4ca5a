"""Runs a program on Kerf. PYTHONPATH turns Kerf on in it, and in each Python that it starts."""

import os
import runpy
import subprocess
import sys
from contextlib import suppress
from getopt import GetoptError, getopt

from . import _library

PYTHONS_OPTIONS = "bBc:dEiIm:OPqRsSuvW:xX:", ["check-hash-based-pycs="]


def run(arguments: "list[str]", summary: bool) -> int:
    command = [sys.executable, *subprocess._args_from_interpreter_flags()]  # type: ignore[attr-defined]
    command += ["-u"] * getattr(sys.stdout, "write_through", False)
    if _library.failure is not None:  # The import has said so.
        return subprocess.call(command + arguments)
    children = os.path.join(os.path.dirname(__file__), "_children")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [children, os.getenv("PYTHONPATH")]))
    if summary:
        os.environ["KERF_VERBOSE"] = "summary"
    options, program = split(arguments)
    # Under -I and -E, Python does not read PYTHONPATH. Under -S it cannot find this package.
    if program and (sys.flags.ignore_environment or {"-I", "-E"} & set(options)):
        if not options:
            return run_here(*program)
        if "-S" not in options:
            arguments = [*options, "-m", "kerf_blas", *program]
    os.execv(sys.executable, command + arguments)


def split(arguments: "list[str]") -> "tuple[list[str], list[str]]":
    """Python's options, and the program with its arguments. Both are empty if there is none."""
    for count in range(1, len(arguments) + 1):
        with suppress(GetoptError):
            options, script = getopt(arguments[:count], *PYTHONS_OPTIONS)
            if script or (options and options[-1][0] in ("-c", "-m")):
                program = script or list(options.pop())
                words = [word for option in options for word in option if word]
                return words, program + arguments[count:]
    return [], []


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
