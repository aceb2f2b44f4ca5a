"""Holds the neon microkernels' main loops to llvm-mca's models.

Usage: arm_loops.py FLOAT_OBJECT NARROW_OBJECT
"""

import json
import re
import subprocess
import sys

MULTIPLY_ADDS_PER_CYCLE = {"neoverse-n1": 2, "neoverse-v1": 4, "neoverse-v2": 4}
ROUNDS, SUMS = 200, 24
# Each column of bytes is also flipped, on the same pipes, and each row has a bias.
FLOAT_FLOOR, BYTE_FLOOR = 0.9, 0.5


def microkernels(path, pattern):
    """Each one's name, and its instructions by address."""
    command = ["llvm-objdump-22", "--disassemble", "--demangle", "--no-show-raw-insn", path]
    for text in subprocess.check_output(command, text=True).split("\n\n"):
        if name := re.match(rf"\w+ <void kerf::neon::{pattern}", text):
            lines = re.findall(r"^ +(\w+):\s+([^<\n]*)", text, re.MULTILINE)
            yield name[1], {int(address, 16): line.strip() for address, line in lines}


def main_loop(code, product, least):
    """The shortest loop with at least so many products."""
    loops = []
    for end, line in code.items():
        if branch := re.fullmatch(r"((?:b\.\w+|cbn?z|tbn?z)\s.*)0x(\w+)", line):
            body = [code[address] for address in range(int(branch[2], 16), end, 4)]
            if sum(bool(re.fullmatch(product, one)) for one in body) >= least:
                loops.append([*body, branch[1] + "."])
    return min(loops, key=len)


def cycles(loop, cpu):
    command = ["llvm-mca-22", "-mtriple=aarch64", f"-mcpu={cpu}", f"-iterations={ROUNDS}", "-json"]
    report = json.loads(subprocess.check_output(command, input="\n".join(loop), text=True))
    return report["CodeRegions"][0]["SummaryView"]["TotalCycles"] / ROUNDS


def faults_of(found, count, product, steps, floor):
    """Each kernel's loop takes so many steps of k."""
    if len(found) != count:
        yield f"there should be {count} microkernels, and there are {list(found)}"
    for name, code in found.items():
        loop = main_loop(code, product, steps * SUMS)
        if any(re.match(r"st|.*\[(sp|x29)\b", line) for line in loop):
            yield f"{name} spills"
        # Whole tiles of them. The rest are biases.
        products = sum(bool(re.fullmatch(product, line)) for line in loop) // SUMS * SUMS
        for cpu, ceiling in MULTIPLY_ADDS_PER_CYCLE.items():
            share = products / ceiling / cycles(loop, cpu)
            print(f"{name}, {cpu}: {share:.1%} of the ceiling")
            if share < floor:
                yield f"{name} is under {floor:.0%} on {cpu}"


floats = dict(microkernels(sys.argv[1], "(multiply_strip<.*?>)"))
dots = dict(microkernels(sys.argv[2], r"word_tile<[\w:<]*(ByteDots<\w+>), 4, 1>, 3, 3, 8,"))
faults = [
    *faults_of(floats, 4, r"fmla.*\]", 2, FLOAT_FLOOR),
    *faults_of(dots, 2, r"[su]dot.*", 1, BYTE_FLOOR),
]
sys.exit("\n".join(faults) or 0)
