"""`compare`: runs a program by turns with Kerf off and on."""

import os
import shlex
import shutil
import sys
from collections import deque
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from . import _child, _library
from ._comparison import Side, report
from ._counting import Counts, TallyFile
from ._program import Program, UsageError, environment_on_kerf
from ._replay import Replay

# What counting adds to a run, at most. If that is a larger share of it than this, the whole times
# come from runs of their own.
SECONDS_PER_CALL = 300e-9
SECONDS_PER_INNER_CALL = 20e-9
SECONDS_PER_PYTHON = 0.05
NEGLIGIBLE_SHARE = 0.01

OUTPUT_LINES_SHOWN = 30


class Step(NamedTuple):
    is_on: bool
    is_counted: bool

    def __str__(self) -> str:
        return f"Kerf {'on' if self.is_on else 'off'}{', timing the routines' * self.is_counted}"


class Stopped(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class Progress:
    """In a terminal it is one line, which counts the seconds and is then erased."""

    def __init__(self) -> None:
        self.is_terminal = sys.stderr.isatty() and os.getenv("TERM") != "dumb"
        self.label = ""

    def begin(self, label: str) -> None:
        self.label = label
        if self.is_terminal:
            self.tick(0)
        else:
            print(label, file=sys.stderr, flush=True)

    def tick(self, seconds: float) -> None:
        self._replace_line(f"{self.label}, {seconds:.0f} s")

    def end(self) -> None:
        self._replace_line("")

    def _replace_line(self, text: str) -> None:
        if self.is_terminal:
            print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


class Runner:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.input = Replay()
        self.progress = Progress()

    def run(self, step: Step, label: str) -> "tuple[float, Counts]":
        """The whole time, and the counts, which are empty unless the step asks for them."""
        # With Kerf off, the package is still needed to count, and to apply KERF_NUM_THREADS.
        needs_package = step.is_on or step.is_counted or "KERF_NUM_THREADS" in os.environ
        command = self.program.command_on_kerf() if needs_package else self.program.command
        # Both have OPENBLAS_THREAD_TIMEOUT, which the import has set in this process.
        variables = environment_on_kerf() if needs_package else dict(os.environ)
        variables["KERF_DISABLE"] = "0" if step.is_on else "1"
        for name in "KERF_VERBOSE", _library.TALLIES_VARIABLE:
            variables.pop(name, None)
        self.progress.begin(label)
        with TallyFile() as tallies, TemporaryFile() as output, TemporaryFile() as errors:
            if step.is_counted:
                variables.update(tallies.variables)
            with self.input.for_a_run() as stdin:
                ending = _child.run(
                    command,
                    variables,
                    self.progress.tick,
                    stdin=stdin,
                    stdout=output,
                    stderr=errors,
                )
            self.progress.end()
            if ending.interruption:
                print("kerf-blas: the comparison was interrupted.", file=sys.stderr)
                raise Stopped(-ending.interruption)
            if ending.status != 0:
                show_failure(step, ending.status, output, errors)
                raise Stopped(ending.status)
            return ending.seconds, tallies.read()


def show_failure(step: Step, status: int, output: "IO[bytes]", errors: "IO[bytes]") -> None:
    output.seek(0)  # Some programs, such as pytest, explain themselves there.
    sys.stderr.buffer.writelines(deque(output, OUTPUT_LINES_SHOWN))
    errors.seek(0)
    shutil.copyfileobj(errors, sys.stderr.buffer)
    sys.stderr.buffer.flush()
    side = "on" if step.is_on else "off"
    print(
        f"kerf-blas: the program failed with Kerf {side}, with {_child.describe(status)}.",
        file=sys.stderr,
    )


def is_distorted(seconds: float, counts: Counts) -> bool:
    """Whether counting may have added noticeably to a run's whole time."""
    overhead = (
        SECONDS_PER_CALL * sum(row.calls for row in counts.rows)
        + SECONDS_PER_INNER_CALL * counts.inner_calls
        + SECONDS_PER_PYTHON * counts.pythons
    )
    return overhead > NEGLIGIBLE_SHARE * seconds


def by_turns(rounds: int, is_counted: bool) -> "list[Step]":
    """On, off, off, on, and so on, so that a drift in the machine's speed favours neither."""
    orders = (True, False), (False, True)
    return [Step(is_on, is_counted) for index in range(rounds) for is_on in orders[index % 2]]


def measure(program: Program, rounds: int) -> "list[str]":
    runner = Runner(program)
    seconds, first_counts = runner.run(Step(False, True), "Run 1: Kerf off, to warm the caches")
    makes_calls = bool(first_counts.rows)
    needs_plain_runs = not makes_calls or is_distorted(seconds, first_counts)
    steps = by_turns(rounds, False) * needs_plain_runs + by_turns(rounds, True) * makes_calls
    off, on = Side([], []), Side([], [])
    for number, step in enumerate(steps, 2):
        seconds, counts = runner.run(step, f"Run {number} of {len(steps) + 1}: {step}")
        side = on if step.is_on else off
        if step.is_counted:
            side.counts.append(counts)
        if not (step.is_counted and needs_plain_runs):
            side.seconds.append(seconds)
    return report(off, on, first_counts)


def compare(program: Program, rounds: int) -> int:
    if _library.failure is not None:
        raise RuntimeError(_library.failure)
    if program.executable is None and not program.for_python:
        raise UsageError("name a program to run")
    script = "".join(program.for_python[:1])
    if script and not script.startswith("-") and not os.path.exists(script):
        raise UsageError(f"there is no file {script}")
    print(
        f"This will run `{' '.join(map(shlex.quote, program.arguments))}` "
        f"{1 + 2 * rounds} to {1 + 4 * rounds} times, with Kerf off and on.\n"
        "Its output is shown only if it fails.",
        file=sys.stderr,
        flush=True,
    )
    try:
        with _child.holding_signals():
            lines = measure(program, rounds)
    except Stopped as stopped:
        return _child.pass_on(stopped.status)
    print("", *lines, sep="\n")
    return 0
