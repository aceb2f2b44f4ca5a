"""`enable` and `disable`: a .pth file, whose line Python runs as it starts."""

import site
import subprocess
import sys
import sysconfig
from pathlib import Path

from . import _library

NAME = "kerf_blas_enabled.pth"
# pip does not know of the file, so it outlasts an upgrade. After an uninstall it does nothing.
LINE = r"""import sys; exec("try: import kerf_blas\nexcept ModuleNotFoundError: pass")"""


def own_file() -> Path:
    """In the user's site folder after `pip install --user`, and otherwise the environment's."""
    users = Path(site.getusersitepackages())
    is_users = users == Path(_library.ROOT).parent
    return (users if is_users else Path(sysconfig.get_path("purelib"))) / NAME


def is_enabled() -> bool:
    """Asks a new Python, which -E keeps from seeing that it is the child of a run."""
    question = "import sys; sys.exit('kerf_blas' not in sys.modules)"
    return subprocess.call([sys.executable, "-E", "-c", question], stderr=subprocess.DEVNULL) == 0


def enable() -> int:
    if _library.failure is not None:
        raise RuntimeError(f"{_library.failure} Nothing was changed.")
    file = own_file()
    draft = file.with_suffix(".new")  # A Python that is starting must not read half of it.
    draft.write_text(f"# `python -m kerf_blas disable` removes this file.\n{LINE}\n")
    draft.replace(file)
    if not is_enabled():
        file.unlink()
        raise RuntimeError(
            f"a starting Python cannot import kerf_blas from {Path(_library.ROOT).parent}. "
            f"Install it into the environment of {sys.executable} itself."
        )
    print(f"Kerf is enabled, by {file}.\nRestart any Python or notebook kernel that is running.")
    return 0


def disable() -> int:
    file = own_file()
    if file.exists():
        file.unlink()
    if is_enabled():
        raise RuntimeError(
            f"Kerf is still enabled, but not by {file}. Look for another {NAME} in the folders "
            "that `python -m site` lists."
        )
    print("Kerf is disabled.")
    return 0
