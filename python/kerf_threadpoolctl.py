"""Teaches threadpoolctl about Kerf. Import it once, before threadpoolctl is first used."""

import ctypes
from typing import Any

import threadpoolctl


class _Count(int):
    """A count, with the setting behind it. threadpoolctl hands it back at the end of a block.

    If nothing was set before the block, nothing is after it, and Kerf follows the program again.
    """

    setting = 0

    def __reduce__(self) -> Any:
        return int, (int(self),)


class KerfController(threadpoolctl.LibController):  # type: ignore[misc]
    user_api = "blas"
    internal_api = "kerf"
    filename_prefixes = ("libkerf.so",)
    check_symbols = ("kerf_set_num_threads",)

    def get_num_threads(self) -> int:
        count = _Count(self.dynlib.kerf_get_num_threads())
        count.setting = self.dynlib.kerf_private_exchange_num_threads(-1)
        return count

    def set_num_threads(self, num_threads: int) -> None:
        if isinstance(num_threads, _Count):
            self.dynlib.kerf_private_exchange_num_threads(num_threads.setting)
        else:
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
