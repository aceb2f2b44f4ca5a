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
    """Each kernel's name, and its instructions as (address, opcode, operands)."""
    for text in dump("-sass", "-arch", architecture).split("Function : ")[1:]:
        lines = re.findall(r"/\*([0-9a-f]{4,})\*/\s+(?:@!?U?P\w+ )?([\w.]+)(.*?);", text)
        yield text.split()[0], [(int(at, 16), opcode, rest) for at, opcode, rest in lines]


def main_loop(code):
    """The opcodes of the shortest loop that both copies panels and multiplies them."""
    loops = []
    for end, opcode, operands in code:
        if opcode.startswith("BRA") and (start := int(operands.split()[-1], 16)) < end:
            body = Counter(name for at, name, _ in code if start <= at <= end)
            kinds = {name.split(".")[0] for name in body}
            if {"LDGSTS", "BAR"} <= kinds and kinds & {"FFMA", "DMMA"}:
                loops.append(body)
    return min(loops, key=Counter.total)


faults = []
for architecture, dmma in ("sm_80", "DMMA.884"), ("sm_90", "DMMA.16x8x"):
    shares, doubles = {}, 0
    for name, code in kernels(architecture):
        opcodes = {opcode for _, opcode, _ in code}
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
