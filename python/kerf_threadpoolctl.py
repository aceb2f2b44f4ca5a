"""Teaches threadpoolctl about Kerf. Import it once, before threadpoolctl is first used."""

import ctypes
from typing import Any

import threadpoolctl


class KerfController(threadpoolctl.LibController):  # type: ignore[misc]
    user_api = "blas"
    internal_api = "kerf"
    filename_prefixes = ("libkerf.so",)
    check_symbols = ("kerf_set_num_threads",)

    def get_num_threads(self) -> int:
        return int(self.dynlib.kerf_get_num_threads())

    def set_num_threads(self, num_threads: int) -> None:
        self.dynlib.kerf_set_num_threads(num_threads)

    def get_version(self) -> str:
        return self._text(self.dynlib.kerf_version)

    def set_additional_attributes(self) -> None:
        self.architecture = self._text(self.dynlib.kerf_arch)

    @staticmethod
    def _text(function: Any) -> str:
        function.restype = ctypes.c_char_p
        return bytes(function()).decode()


threadpoolctl.register(KerfController)
