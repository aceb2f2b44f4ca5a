"""`enable` and `disable`: the files by which Python imports the package as it starts."""

import os
import site
import subprocess
import sys
import sysconfig
from pathlib import Path

from . import _library

NAME = "kerf_blas_enabled"
HEADING = "# `kerf-blas disable` removes this file.\n"
# pip does not know of the files, so they outlast an upgrade. After an uninstall they do nothing.
# Python 3.15 and later call what the .start file names, in place of the line of the .pth (PEP 829).
FILES = {
    ".py": """def start():
    try:
        import kerf_blas
    except ModuleNotFoundError:
        pass""",
    ".start": f"{NAME}:start",
    ".pth": r"""import sys; exec("try: import kerf_blas\nexcept ModuleNotFoundError: pass")""",
}


def is_users_install() -> bool:
    """As after `pip install --user`."""
    return Path(site.getusersitepackages()) == Path(_library.ROOT).parent


def own_folder() -> Path:
    return Path(site.getusersitepackages() if is_users_install() else sysconfig.get_path("purelib"))


def remove_files() -> None:
    folder = own_folder()
    # The module goes after the file that names it.
    for pattern in f"{NAME}.pth", f"{NAME}.start", f"{NAME}.*", f"__pycache__/{NAME}.*":
        for file in list(folder.glob(pattern)):
            file.unlink()


def is_enabled() -> bool:
    """Asks a new Python, which -E keeps from seeing that it is the child of a run."""
    question = "import sys; sys.exit('kerf_blas' not in sys.modules)"
    return subprocess.call([sys.executable, "-E", "-c", question], stderr=subprocess.DEVNULL) == 0


def is_throw_away() -> bool:
    """Whether a tool made this environment for a single command, or keeps it only as a cache."""
    prefix = Path(sys.prefix)
    settings = prefix / "pyvenv.cfg"
    if settings.is_file() and b"extends-environment" in settings.read_bytes():  # uv run --with
        return True
    # uvx and pipx run. uv puts this tag in every environment, so only the folders above count.
    return any(os.path.exists(folder / "CACHEDIR.TAG") for folder in prefix.parents)


def enable() -> int:
    if _library.failure is not None:
        raise RuntimeError(f"{_library.failure} Nothing was changed.")
    for suffix, text in FILES.items():
        file = own_folder() / (NAME + suffix)
        draft = file.with_suffix(".new")  # A Python that is starting must not read half of it.
        draft.write_text(f"{HEADING}{text}\n")
        draft.replace(file)
    if not is_enabled():
        remove_files()
        raise RuntimeError(
            f"a starting Python cannot import kerf_blas from {Path(_library.ROOT).parent}. "
            f"Install it into the environment of {sys.executable} itself."
        )
    print(f"Kerf is enabled, by {file}.\nRestart any Python or notebook kernel that is running.")
    if is_throw_away():
        print(
            f"Warning: {sys.prefix} is a throw-away environment, as `uv run --with` and `uvx` make."
            "\nThe setting will be lost with it. Enable Kerf in your project's own environment,"
            "\nor start your program with `kerf-blas PROGRAM`.",
            file=sys.stderr,
        )
    return 0


def disable() -> int:
    remove_files()
    if is_enabled():
        raise RuntimeError(
            f"Kerf is still enabled, but not from {own_folder()}. Look for another {NAME}.pth in "
            "the folders that `python -m site` lists."
        )
    print("Kerf is disabled.")
    return 0
