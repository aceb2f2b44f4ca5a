"""Gives every run of a comparison the same standard input."""

import os
import stat
import subprocess
import threading
from contextlib import contextmanager, suppress
from select import select
from typing import Iterator

STDIN = 0
CHUNK_BYTES = 1 << 16
POLL_SECONDS = 0.05


class Replay:
    """A file is rewound, and a pipe is recorded. A terminal is left alone: no prompt would show."""

    def __init__(self) -> None:
        self.start = None
        self.is_pipe = False
        with suppress(OSError):  # It may be closed.
            mode = os.fstat(STDIN).st_mode
            self.is_pipe = stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)
            if not self.is_pipe and not os.isatty(STDIN):
                self.start = os.lseek(STDIN, 0, os.SEEK_CUR)
        self.recorded = bytearray()
        self.has_ended = False

    @contextmanager
    def for_a_run(self) -> Iterator[int]:
        if self.start is not None:
            os.lseek(STDIN, self.start, os.SEEK_SET)
            yield STDIN
        elif self.is_pipe:
            reading, writing = os.pipe()
            is_over = threading.Event()
            feeder = threading.Thread(target=self._feed, args=(writing, is_over))
            feeder.start()
            try:
                yield reading
            finally:
                is_over.set()
                feeder.join()
                os.close(reading)
        else:
            yield subprocess.DEVNULL

    def _feed(self, pipe: int, is_over: threading.Event) -> None:
        """Reads only as fast as the program does, since the input may never end."""
        os.set_blocking(pipe, False)
        sent = 0
        try:
            while not is_over.is_set():
                if sent < len(self.recorded):
                    if select([], [pipe], [], POLL_SECONDS)[1]:
                        sent += os.write(pipe, self.recorded[sent : sent + CHUNK_BYTES])
                elif self.has_ended:
                    return
                elif select([STDIN], [], [], POLL_SECONDS)[0]:
                    chunk = os.read(STDIN, CHUNK_BYTES)
                    self.recorded += chunk
                    self.has_ended = not chunk
        finally:
            os.close(pipe)
