"""Reads NVIDIA's machine code, and finds results of DMMAs that are used before they are there."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

NO_SCOREBOARD = 7


class Instruction(NamedTuple):
    address: int
    conditional: bool
    opcode: str
    operands: str
    scoreboard: int  # The one that it counts up as it starts, and down once its result is there.
    waits: int  # A mask of those that must be at 0 before it starts.

    def target(self):
        return int(self.operands.split()[-1], 16)


def dump(cuobjdump, binary, *options):
    path = f"{Path(cuobjdump).parent}:{os.environ['PATH']}"  # It runs nvdisasm.
    return subprocess.check_output([cuobjdump, *options, binary], text=True, env={"PATH": path})


def kernels(cuobjdump, binary, architecture):
    """Each kernel's name and instructions."""
    line = r"/\*([0-9a-f]{4,})\*/\s+(@!?U?P\w+ )?([\w.]+)(.*?);\s+/\* 0x\w+ \*/\s+/\* 0x(\w+)"
    for text in dump(cuobjdump, binary, "-sass", "-arch", architecture).split("Function : ")[1:]:
        code = []
        for address, guard, opcode, operands, word in re.findall(line, text):
            control = int(word, 16) >> 41
            conditional = bool(guard) or (opcode.startswith("BRA") and "," in operands)
            scoreboards = control >> 5 & 7, control >> 11 & 63
            code.append(Instruction(int(address, 16), conditional, opcode, operands, *scoreboards))
        yield text.split()[0], code


def successors(code, at):
    """Every instruction is 16 bytes long."""
    one = code[at]
    kind = one.opcode.split(".")[0]
    after = [at + 1] if one.conditional or kind not in ("BRA", "EXIT", "RET") else []
    return [*after, one.target() // 16] if kind in ("BRA", "CALL") else after


def is_dmma(one):
    return one.opcode.startswith("DMMA")


def registers(one):
    """Those of each operand. It names only the first of a wide one."""
    if is_dmma(one):
        widths = [8, 4, 2, 8] if "16x8x4" in one.opcode else [4, 2, 2, 4]
    else:
        widths = [4 if ".128" in one.opcode else 2 if re.match(r"D|.*64", one.opcode) else 1] * 8
    named = re.findall(r"(\[?)\bR(\d+|Z)(\.64)?", one.operands)
    return [
        set(range(int(first), int(first) + (2 if pair else 1 if address else width)))
        for (address, first, pair), width in zip(named, widths, strict=False)
        if first != "Z"
    ]


def has_waited(one, started):
    """`started` counts, for each scoreboard, a DMMA and the later ones. They end in order."""
    if any(count and one.waits >> scoreboard & 1 for scoreboard, count in enumerate(started)):
        return True
    until = re.match(r"DEPBAR.LE SB(\d), (\w+)", one.opcode + one.operands)
    return bool(until) and started[int(until[1])] > int(until[2], 16)


def early_use(code, start):
    """An instruction on some path from this DMMA that touches its result too soon."""
    result = registers(code[start])[0]
    paths, seen = [(start, (0,) * 6)], set()
    while paths:
        at, started = paths.pop()
        if is_dmma(code[at]) and (own := code[at].scoreboard) != NO_SCOREBOARD:
            started = (*started[:own], min(started[own] + 1, 64), *started[own + 1 :])
        for following in successors(code, at):
            one = code[following]
            if (following, started) in seen or has_waited(one, started):
                continue
            if any(result & operand for operand in registers(one)):
                return one
            seen.add((following, started))
            paths.append((following, started))
    return None


def unwaited(code):
    """Each DMMA whose result is touched too soon, with the instruction that does it."""
    for at, one in enumerate(code):
        if is_dmma(one) and (use := early_use(code, at)):
            yield one, use
