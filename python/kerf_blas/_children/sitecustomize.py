"""Turns Kerf on in each Python of a `python -m kerf_blas` run, which puts this on PYTHONPATH."""

import os
import sys


def _import_if_there(name):  # type: (str) -> None  # A child may even be Python 2.
    try:
        __import__(name)
    except ImportError as error:
        if getattr(error, "name", name) != name:
            raise


sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
_import_if_there("kerf_blas")

# The sitecustomize that this one hides must still run.
_this = sys.modules.pop(__name__)
try:
    _import_if_there(__name__)
finally:
    sys.modules.setdefault(__name__, _this)
