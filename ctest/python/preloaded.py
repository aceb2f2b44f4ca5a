"""Runs a piece of Python in a new process, with Kerf preloaded."""

import os
import subprocess
import sys
import textwrap

KERF = os.environ["KERF_LIBRARY"]


def run(code, check=True, **variables):
    environment = os.environ | {"LD_PRELOAD": KERF} | variables
    command = [sys.executable, "-B", "-c", textwrap.dedent(code)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stderr
    return done
