"""Waits for a program as a shell would: signals reach it, and its ending becomes ours."""

import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import Any, Callable, Iterator, NamedTuple

from ._program import CannotStart

STOPPING = {signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP}
HELD = {*STOPPING, signal.SIGUSR1, signal.SIGUSR2, signal.SIGCHLD}
SI_KERNEL = 0x80  # A terminal sends its signals to the program too.
TICK_SECONDS = 1


class Ending(NamedTuple):
    status: int  # Minus its number, if a signal ended the program.
    seconds: float
    interruption: int  # The signal by which this process was asked to stop, or 0.


@contextmanager
def holding_signals() -> Iterator[None]:
    """`run` takes them. Threads that start meanwhile hold them too."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If it were ignored, the status would be lost.
    # Under nohup, or in a script's background, some are meant to have no effect.
    held = {number for number in HELD if signal.getsignal(number) != signal.SIG_IGN}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, held)
    if signal.SIGINT in held:  # One that comes after the last run ends this process quietly.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def run(
    command: "list[str]",
    variables: "dict[str, str]",
    tick: "Callable[[float], None]" = lambda seconds: None,
    **streams: Any,
) -> Ending:
    early = signal.sigtimedwait(STOPPING, 0)  # The program was not there to receive it.
    if early is not None:
        return Ending(-early.si_signo, 0, early.si_signo)
    started = time.perf_counter()
    try:
        child = subprocess.Popen(
            command,
            env=variables,
            close_fds=False,  # The program may have been given some, as by <(...) in a shell.
            preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_UNBLOCK, HELD),
            **streams,
        )
    except OSError as error:
        raise CannotStart(f"cannot run {command[0]}: {error.strerror}") from None
    interruption = 0
    while child.poll() is None:
        received = signal.sigtimedwait(HELD, TICK_SECONDS)
        if received is None:
            tick(time.perf_counter() - started)
        elif received.si_signo != signal.SIGCHLD:
            if received.si_code != SI_KERNEL or received.si_signo == signal.SIGHUP:
                child.send_signal(received.si_signo)
            if received.si_signo in STOPPING:
                interruption = received.si_signo
    seconds = time.perf_counter() - started
    late = signal.sigtimedwait(STOPPING, 0)  # The program may have ended by it first.
    return Ending(child.returncode, seconds, late.si_signo if late else interruption)


def describe(status: int) -> str:
    if status >= 0:
        return f"status {status}"
    names = {number.value: number.name for number in signal.Signals}
    return f"signal {names.get(-status, -status)}"


def pass_on(status: int) -> int:
    """Returns the status to exit with, or ends this process by the same signal."""
    if status >= 0:
        return status
    sys.stdout.flush()
    sys.stderr.flush()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Ours would replace the program's.
    if -status != signal.SIGKILL:
        signal.signal(-status, signal.SIG_DFL)
    os.kill(os.getpid(), -status)
    return 128 - status  # The first process of a container outlives its own signals.
