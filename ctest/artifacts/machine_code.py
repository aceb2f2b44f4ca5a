"""Reads the GPU kernels' machine code. Usage: machine_code.py CUOBJDUMP libkerf_cuda.so"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

cuobjdump, library = sys.argv[1:]


def dump(*options):
    path = f"{Path(cuobjdump).parent}:{os.environ['PATH']}"  # It runs nvdisasm.
    return subprocess.check_output([cuobjdump, *options, library], text=True, env={"PATH": path})


def kernels(architecture):
    """Each kernel's name, and its instructions as (address, opcode, operands, control bits)."""
    line = r"/\*([0-9a-f]{4,})\*/\s+(?:@!?U?P\w+ )?([\w.]+)(.*?);\s+/\* 0x\w+ \*/\s+/\* 0x(\w+)"
    for text in dump("-sass", "-arch", architecture).split("Function : ")[1:]:
        code = [
            (int(a, 16), op, rest, int(c, 16) >> 41) for a, op, rest, c in re.findall(line, text)
        ]
        yield text.split()[0], code


def loops(code):
    for end, opcode, operands, _ in code:
        if opcode.startswith("BRA") and (start := int(operands.split()[-1], 16)) < end:
            yield [one for one in code if start <= one[0] <= end]


def outruns_its_sums(loop):
    """Whether a DMMA adds to the sums of the one just before, without waiting on its scoreboard."""
    sums, scoreboard = None, 0
    for _, opcode, operands, control in loop + loop:
        if control >> 11 >> scoreboard & 1:
            sums = None
        if opcode.startswith("DMMA"):
            if operands.split()[0] == sums:
                return True
            sums, scoreboard = operands.split()[0], control >> 5 & 7
    return False


def is_pipeline(opcodes):
    kinds = {name.split(".")[0] for name in opcodes}
    return {"LDGSTS", "BAR"} <= kinds and bool(kinds & {"FFMA", "DMMA"})


def main_loop(code):
    """The opcodes of the shortest loop that both copies panels and multiplies them."""
    bodies = [Counter(one[1] for one in loop) for loop in loops(code)]
    return min((body for body in bodies if is_pipeline(body)), key=Counter.total)


faults = []
for architecture, dmma in ("sm_80", "DMMA.884"), ("sm_90", "DMMA.16x8x"):
    shares, doubles = {}, 0
    for name, code in kernels(architecture):
        opcodes = {one[1] for one in code}
        if any(opcode.startswith(("LDL", "STL")) for opcode in opcodes):
            faults.append(f"{architecture} {name} spills")
        variant = re.search(r"multiply_tilesI([fd])Li(\d+)E", name)
        if not variant:
            continue
        loop = main_loop(code)
        tensor = {opcode for opcode in opcodes if "MMA" in opcode.split(".")[0]}
        if variant[1] == "f":
            shares.setdefault(int(variant[2]), []).append(loop["FFMA"] / loop.total())
            if tensor:
                faults.append(f"{architecture} {name} is not true FP32: {tensor}")
        else:
            doubles += 1
            if architecture == "sm_90" and any(map(outruns_its_sums, loops(code))):
                faults.append(f"{architecture} {name} lacks a wait between dependent DMMAs")
            if not tensor or not all(opcode.startswith(dmma) for opcode in tensor):
                faults.append(f"{architecture} {name} has {tensor}, not {dmma}")
    for row, own in sorted(shares.items()):
        print(f"{architecture}, float tile {row}: {min(own):.0%} to {max(own):.0%} FFMA")
    # The last two tiles are 16 columns wide, for shapes that memory bounds. A panel of A serves so
    # few multiply-adds that its copies and loads alone are over a fifth of their loop.
    for row, own in shares.items():
        if min(own) < (0.8 if row < len(shares) - 2 else 0.6):
            faults.append(f"{architecture}: too little of float tile {row}'s main loop is FFMA")
    if doubles < 4:
        faults.append(f"{architecture} lacks dgemm")

if ".target sm_90" not in dump("-ptx"):
    faults.append("there is no PTX for later GPUs")
sys.exit("\n".join(faults) or 0)
