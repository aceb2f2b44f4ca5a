"""Checks the GPU kernels' machine code. Usage: machine_code.py CUOBJDUMP BINARY ARCHITECTURE..."""

import re
import sys
from collections import Counter

import sass

cuobjdump, binary, *architectures = sys.argv[1:]


def loops(code):
    for one in code:
        if one.opcode.startswith("BRA") and one.target() < one.address:
            yield code[one.target() // 16 : one.address // 16 + 1]


def is_pipeline(loop):
    kinds = {one.opcode.split(".")[0] for one in loop}
    return {"LDGSTS", "BAR"} <= kinds and bool(kinds & {"FFMA", "DMMA"})


def main_loop(code):
    """The shortest loop that both copies panels and multiplies them."""
    return min(filter(is_pipeline, loops(code)), key=len)


def without_waits(code, part):
    """The same code, but that nothing in this part of it waits."""
    first, last = part[0].address, part[-1].address
    return [
        one._replace(waits=0, opcode=one.opcode.replace("DEPBAR", "NOP"))
        if first <= one.address <= last
        else one
        for one in code
    ]


def faults_of_dgemm(code, dmma):
    for producer, user in sass.unwaited(code):
        yield f"uses the result of the DMMA at {producer.address:#x} too soon, at {user.address:#x}"
    last = max(at for at, one in enumerate(code) if sass.is_dmma(one))
    for place, part in ("main loop", main_loop(code)), ("end", code[last - 1 :]):
        if not any(sass.unwaited(without_waits(code, part))):
            yield f"passes with no waits in its {place}, so the check is blind"
    if (tensor := tensor_opcodes(code)) != {dmma}:
        yield f"has {tensor}, not {dmma}"


def tensor_opcodes(code):
    return {one.opcode for one in code if "MMA" in one.opcode.split(".")[0]}


def faults_of(architecture):
    dmma = {8: "DMMA.884", 9: "DMMA.16x8x4"}.get(int(architecture[3:]) // 10, "DMMA.8x8x4")
    shares, doubles = {}, 0
    for name, code in sass.kernels(cuobjdump, binary, architecture):
        if any(one.opcode.startswith(("LDL", "STL")) for one in code):
            yield f"{name} spills"
        if row := re.search(r"multiply_tilesIfLi(\d+)E", name):
            loop = Counter(one.opcode for one in main_loop(code))
            shares.setdefault(int(row[1]), []).append(loop["FFMA"] / loop.total())
            if tensor := tensor_opcodes(code):
                yield f"{name} is not true FP32: {tensor}"
        elif "multiply_" in name:
            doubles += 1
            yield from (f"{name} {fault}" for fault in faults_of_dgemm(code, dmma))
    for row, own in sorted(shares.items()):
        print(f"{architecture}, float tile {row}: {min(own):.0%} to {max(own):.0%} FFMA")
        # The last two tiles are 16 columns wide, for shapes that memory bounds. A panel of A serves
        # so few multiply-adds that its copies and loads alone are over a fifth of their loop.
        if min(own) < (0.8 if row < len(shares) - 2 else 0.6):
            yield f"has too little FFMA in float tile {row}'s main loop"
    if not shares or not doubles:
        yield "lacks sgemm or dgemm"


faults = []
for number, _, kind in (word.partition("-") for word in architectures):
    if kind != "virtual":
        faults += [f"sm_{number} {fault}" for fault in faults_of(f"sm_{number}")]
    if kind != "real" and f".target sm_{number}" not in sass.dump(cuobjdump, binary, "-ptx"):
        faults.append("there is no PTX for later GPUs")
sys.exit("\n".join(faults) or 0)
