"""Runs a program on Kerf. PYTHONPATH turns Kerf on in it, and in each Python that it starts."""

import os
import re
import runpy
import subprocess
import sys

from . import _library

# Python's own options that end no list of them, and those among them that take the next word.
OPTION = re.compile(r"-(?P<letters>[bBdEiIOPqRsSuvx]*)(?:(?P<valued>[WX])|[WX].+)?")


def run(arguments: "list[str]", summary: bool) -> int:
    command = [sys.executable, *subprocess._args_from_interpreter_flags()]  # type: ignore[attr-defined]
    command += ["-u"] * getattr(sys.stdout, "write_through", False)
    if _library.failure is not None:  # The import has said so.
        return subprocess.call(command + arguments)
    children = os.path.join(os.path.dirname(__file__), "_children")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [children, os.getenv("PYTHONPATH")]))
    if summary:
        os.environ["KERF_VERBOSE"] = "summary"
    count, letters = leading_options(arguments)
    program = arguments[count:]
    # Under -I and -E, Python does not read PYTHONPATH.
    if (sys.flags.ignore_environment or {"I", "E"} & set(letters)) and program[:1] not in ([], ["-"]):
        if count == 0:
            return run_here(program)
        arguments = [*arguments[:count], "-m", "kerf_blas", *program]
    os.execv(sys.executable, command + arguments)


def leading_options(arguments: "list[str]") -> "tuple[int, str]":
    """How many of the words come before the program, and the letters of those without a value."""
    count, letters = 0, ""
    while count < len(arguments) and arguments[count] != "-":
        option = OPTION.fullmatch(arguments[count])
        if option is None:
            break
        letters += option.group("letters")
        count += 2 if option.group("valued") else 1
    return count, letters


def run_here(program: "list[str]") -> int:
    first, *rest = program
    flag, name = (first[:2], first[2:]) if first.startswith(("-c", "-m")) else ("", first)
    if not name and rest:
        name = rest.pop(0)
    sys.argv = [flag or name, *rest]
    if flag != "-m" and not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = "" if flag else os.path.dirname(os.path.realpath(name))
    if flag == "-c":
        main = sys.modules["__main__"] = type(sys)("__main__")
        exec(name, vars(main))
    elif flag == "-m":
        runpy.run_module(name, run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(name, run_name="__main__")
    return 0
