"""What the summary and the comparison have in common as they print."""

from typing import Sequence

from ._counting import Counts


def duration(seconds: float) -> str:
    """With three digits, in a unit that suits it."""
    for unit, size in ("s", 1), ("ms", 1e-3), ("us", 1e-6):
        amount = seconds / size
        if amount >= 0.9995 or unit == "us":
            decimals = 2 if amount < 9.995 else 1 if amount < 99.95 else 0
            break
    return f"{amount:.{decimals}f} {unit}"


def columns(rows: "Sequence[Sequence[str]]") -> "list[str]":
    """The first column is set left and the others right. A row of one cell is a heading."""
    full_rows = [row for row in rows if len(row) > 1]
    widths = [max(map(len, column)) for column in zip(*full_rows)]

    def line(row: "Sequence[str]") -> str:
        figures = (cell.rjust(width) for cell, width in zip(row[1:], widths[1:]))
        return "  ".join([row[0].ljust(widths[0]), *figures]).rstrip()

    return [line(row) for row in rows]


def caveats(counts: Counts) -> "list[str]":
    """What a reader must know so as not to be misled by these counts."""
    if counts.pythons == 0:
        return ["No Python of this run loaded Kerf, so nothing could be served or counted."]
    if counts.omissions != 0:
        return ["Some calls are missing: the program has more routines than can be counted."]
    return []
