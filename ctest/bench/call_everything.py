"""Calls each routine of the public header once, and once more by each Fortran name that it has."""

import ctypes
import os
import re
from pathlib import Path

kerf = ctypes.CDLL(os.environ["KERF_LIBRARY"])
header = (Path(__file__).parents[2] / "include/kerf/cblas_routines.h").read_text()
FLAGS = {
    "layout": (102, b"C"),
    "trans": (111, b"N"),
    "uplo": (122, b"L"),
    "diag": (131, b"N"),
    "side": (141, b"L"),
    "identifier": (161, b"A"),
    "offsetc": (171, b"R"),
}
INTEGERS = {"ld": 9, "stride": 99, "group_count": 1}


def starting(table, name, otherwise=None):
    return next((value for start, value in table.items() if name.startswith(start)), otherwise)


def arguments(routine, parameters, fortran):
    for parameter in parameters:
        kind, name = parameter.rsplit(maxsplit=1)
        flag = starting(FLAGS, name)
        if kind.endswith("**"):
            yield (ctypes.c_void_p * 9)(*[ctypes.addressof(spare)] * 9)
        elif flag and fortran:
            if name != "layout" or "matcopy" in routine:
                yield flag[1]
        elif flag or kind.endswith(("KERF_INT", "KERF_INT*", "int8_t")):
            value = ctypes.c_int64(flag[0] if flag else starting(INTEGERS, name, 3))
            yield ctypes.byref(value) if fortran or "*" in kind else value
        elif fortran or "*" in kind:
            yield (ctypes.c_double * 999)(*[0.1] * 999)
        else:
            yield getattr(ctypes, "c_" + kind)(0.1)


spare = (ctypes.c_double * 999)()
for routine, text in re.findall(r"KERF_NAME\(cblas_(\w+)\)\((.*?)\);", header, re.S):
    parameters = [parameter.strip() for parameter in text.split(",")]
    plain = routine.removesuffix("_sub")
    for symbol in (f"cblas_{routine}", f"{plain}_", f"{plain}_64_", f"{plain}sub_"):
        if hasattr(kerf, symbol):
            getattr(kerf, symbol)(*arguments(routine, parameters, symbol.endswith("_")), spare)
