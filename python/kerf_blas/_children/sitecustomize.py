"""Turns Kerf on in each Python of a `kerf-blas` run, which puts this on PYTHONPATH."""

import os
import sys


def _import_if_there(name):  # type: (str) -> None  # A child may even be Python 2.
    try:
        __import__(name)
    except ImportError as error:
        if getattr(error, "name", name) != name:
            raise


def _import_from_parents_environment():  # type: () -> None
    import warnings

    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # A child with another C library keeps its own BLAS.
            __import__("kerf_blas")
    except (ImportError, SyntaxError):
        pass
    finally:
        sys.path.pop()


sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
_import_if_there("kerf_blas")
if "kerf_blas" not in sys.modules:
    _import_from_parents_environment()

# The sitecustomize that this one hides must still run.
_this = sys.modules.pop(__name__)
try:
    _import_if_there(__name__)
finally:
    sys.modules.setdefault(__name__, _this)
