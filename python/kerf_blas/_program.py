"""What a command line names: a script, one of Python's own forms, or a command."""

import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import suppress
from getopt import GetoptError, getopt

from . import _switch

PYTHONS_OPTIONS = "bBc:dEiIm:OPqRsSuvW:xX:", ["check-hash-based-pycs="]
PYTHONS_LONG_OPTIONS = "--check-hash-based-pycs", "--help", "--version"


class UsageError(Exception):
    pass


class CannotStart(Exception):
    status = 126  # As in a shell.


class NotFound(CannotStart):
    status = 127


class Program:
    """`command` starts it as it would be started without Kerf."""

    def __init__(self, arguments: "list[str]") -> None:
        first = "".join(arguments[:1])
        if not first:
            raise UsageError("name a program to run")
        if first.startswith("--") and first != "--" and not first.startswith(PYTHONS_LONG_OPTIONS):
            raise UsageError(f"{first} is not an option here")
        if first.endswith(".ipynb"):
            raise UsageError(f"to run a notebook, put `jupyter execute` before {first}")
        self.arguments = arguments
        self.executable = None if first.startswith("-") else executable_for(first)
        if self.executable is None:
            self.command = this_python() + arguments
            self.options, self.for_python = split(arguments)
        else:
            self.command = [self.executable, *arguments[1:]]
            self.options, self.for_python = [], []

    def command_on_kerf(self) -> "list[str]":
        """Under -S, Python could not find this package."""
        if not self._ignores_pythonpath() or "-S" in self.options:
            return self.command
        return [*this_python(), *self.options, "-m", "kerf_blas", *self.for_python]

    def can_run_in_this_python(self) -> bool:
        """Whether command_on_kerf would only start this process again."""
        return self._ignores_pythonpath() and not self.options

    def _ignores_pythonpath(self) -> bool:
        ignores = sys.flags.ignore_environment or {"-I", "-E"} & set(self.options)
        return bool(self.for_python and ignores)


def environment_on_kerf() -> "dict[str, str]":
    """PYTHONPATH turns Kerf on in a Python, and in each Python that it starts."""
    children = os.path.join(os.path.dirname(__file__), "_children")
    path = os.pathsep.join(filter(None, [children, os.getenv("PYTHONPATH")]))
    return {**os.environ, "PYTHONPATH": path}


def this_python() -> "list[str]":
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    is_unbuffered = getattr(sys.stdout, "write_through", False)
    return [sys.executable, *flags, *["-u"] * is_unbuffered]


def executable_for(word: str) -> "str | None":
    """None if the word is a script, for Python to run. A file comes before a command."""
    if word.endswith(".py"):
        return None
    if os.path.dirname(word):
        return word if is_another_kind_of_program(word) else None
    own_command = shutil.which(word, path=os.pathsep.join(command_folders()))
    if os.path.isfile(word) or os.path.isfile(os.path.join(word, "__main__.py")):
        if own_command and not os.path.samefile(word, own_command):
            print(f"kerf-blas: running ./{word}, and not {own_command}", file=sys.stderr)
        return executable_for(os.path.join(os.curdir, word))
    command = own_command or shutil.which(word)
    if command is None:
        raise NotFound(
            f"{word} is not a script in this folder, or a command of this environment. See --help."
        )
    return command


def command_folders() -> "list[str]":
    """The environment's own, which are not on PATH unless it has been activated."""
    folders = [sysconfig.get_path("scripts"), os.path.dirname(sys.executable)]
    if _switch.is_users_install():
        folders.insert(0, sysconfig.get_path("scripts", f"{os.name}_user"))
    return folders


def is_another_kind_of_program(path: str) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.X_OK)):
        return False
    with suppress(PermissionError), open(path, "rb") as file:
        line = file.readline(256)
        return line.startswith(b"\x7fELF") or (line.startswith(b"#!") and b"python" not in line)
    return True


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
