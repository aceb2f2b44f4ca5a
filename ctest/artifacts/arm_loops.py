"""Holds the neon microkernels' main loops to llvm-mca's models. Usage: arm_loops.py OBJECT"""

import json
import re
import subprocess
import sys

MULTIPLY_ADDS_PER_CYCLE = {"neoverse-n1": 2, "neoverse-v1": 4, "neoverse-v2": 4}
FLOOR, ROUNDS, SUMS = 0.9, 200, 24


def microkernels(path):
    """Each one's name, and its instructions by address."""
    command = ["llvm-objdump-22", "--disassemble", "--demangle", "--no-show-raw-insn", path]
    for text in subprocess.check_output(command, text=True).split("\n\n"):
        if name := re.match(r"\w+ <void kerf::neon::(multiply_strip<.*?>)", text):
            lines = re.findall(r"^ +(\w+):\s+([^<\n]*)", text, re.MULTILINE)
            yield name[1], {int(address, 16): line.strip() for address, line in lines}


def main_loop(code):
    """The shortest loop that takes two steps of k."""
    loops = []
    for end, line in code.items():
        if branch := re.fullmatch(r"((?:b\.\w+|cbn?z|tbn?z)\s.*)0x(\w+)", line):
            body = [code[address] for address in range(int(branch[2], 16), end, 4)]
            if sum(one.startswith("fmla") and one.endswith("]") for one in body) >= 2 * SUMS:
                loops.append([*body, branch[1] + "."])
    return min(loops, key=len)


def cycles(loop, cpu):
    command = ["llvm-mca-22", "-mtriple=aarch64", f"-mcpu={cpu}", f"-iterations={ROUNDS}", "-json"]
    report = json.loads(subprocess.check_output(command, input="\n".join(loop), text=True))
    return report["CodeRegions"][0]["SummaryView"]["TotalCycles"] / ROUNDS


faults = []
found = dict(microkernels(sys.argv[1]))
if len(found) != 4:
    faults.append(f"there should be four microkernels, and there are {list(found)}")
for name, code in found.items():
    loop = main_loop(code)
    if any(re.match(r"st|.*\[(sp|x29)\b", line) for line in loop):
        faults.append(f"{name} spills")
    multiply_adds = sum(line.startswith("fmla") for line in loop)
    for cpu, ceiling in MULTIPLY_ADDS_PER_CYCLE.items():
        share = multiply_adds / ceiling / cycles(loop, cpu)
        print(f"{name}, {cpu}: {share:.1%} of the ceiling")
        if share < FLOOR:
            faults.append(f"{name} is under {FLOOR:.0%} on {cpu}")
sys.exit("\n".join(faults) or 0)
