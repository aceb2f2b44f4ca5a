"""Registers Kerf with threadpoolctl when that is imported. It is too slow to import here."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


def install() -> None:
    if "threadpoolctl" in sys.modules:
        _register()
    else:
        sys.meta_path.insert(0, _Finder())


def _register() -> None:
    from importlib.util import find_spec

    # Before version 3.2 it takes no controllers. A run's child in another environment lacks Kerf's.
    if hasattr(sys.modules["threadpoolctl"], "register") and find_spec("kerf_threadpoolctl"):
        __import__("kerf_threadpoolctl")


class _Finder:
    """Leaves the search to the other finders, and wraps the loader that they choose."""

    def find_spec(self, name: str, path: "Any", target: "Any" = None) -> "ModuleSpec | None":
        if name != "threadpoolctl":
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                loader: Any = _Loader(spec.loader)
                spec.loader = loader if spec.loader is not None else None
                return spec
        return None


class _Loader:
    def __init__(self, loader: "Any") -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(self.loader, name)

    def exec_module(self, module: "ModuleType") -> None:
        self.loader.exec_module(module)
        _register()
