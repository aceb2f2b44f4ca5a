"""The table that `compare` prints, and its judgement of what is only noise."""

from math import sqrt
from statistics import mean, variance
from typing import Collection, List, NamedTuple

from ._counting import Counts, Row
from ._text import caveats, columns, duration

# So that the table fits in 24 lines.
MOST_SERVED_ROWS = 7
MOST_UNSERVED_ROWS = 5

# Student's t at 95%, two-sided, by the number of runs each way. Beyond these it falls slowly to 2.
STUDENTS_T = {2: 4.30, 3: 2.78, 4: 2.45, 5: 2.31, 6: 2.23, 7: 2.18, 8: 2.14, 9: 2.12, 10: 2.10}
# A few runs can agree closely by chance.
LEAST_NOISE = 0.02
# More than this could hide a gain that is worth having.
COARSE_NOISE = 0.05
# Below this, a time is mostly that of the first call, for which a library sets itself up.
LEAST_SECONDS = 1e-3

HEADINGS = "", "calls off", "calls on", "time off", "time on", "speed-up"


class Side(NamedTuple):
    """The runs with Kerf off, or those with it on."""

    seconds: List[float]
    counts: List[Counts]

    def rows(self, routines: "Collection[str]") -> "list[list[Row]]":
        """For each run."""
        return [[row for row in run.rows if row.routine in routines] for run in self.counts]

    def seconds_in(self, routines: "Collection[str]") -> "list[float]":
        return [sum(row.seconds for row in rows) for rows in self.rows(routines)]

    def calls_of(self, routines: "Collection[str]") -> float:
        return mean(sum(row.calls for row in rows) for rows in self.rows(routines))

    def served_share(self, routine: str) -> float:
        """Of its calls. One module may reach Kerf while another does not."""
        rows = [row for rows in self.rows([routine]) for row in rows]
        served = sum(row.calls for row in rows if row.served)
        return served / sum(row.calls for row in rows) if served else 0


def noise(off: "list[float]", on: "list[float]") -> float:
    """The largest difference between the two means that chance would explain."""
    t = STUDENTS_T[min(len(off), max(STUDENTS_T))]
    return max(t * sqrt((variance(off) + variance(on)) / len(off)), LEAST_NOISE * mean(off))


def is_within_noise(off: "list[float]", on: "list[float]") -> bool:
    return abs(mean(off) - mean(on)) <= noise(off, on)


def time_cells(off: "list[float]", on: "list[float]") -> "list[str]":
    times = [duration(mean(side)) if any(side) else "-" for side in (off, on)]
    if "-" in times:
        return [*times, ""]
    if max(mean(off), mean(on)) < LEAST_SECONDS:
        return [*times, "too brief"]
    return [*times, "within noise" if is_within_noise(off, on) else f"{mean(off) / mean(on):.2f}x"]


def verdict(off: "list[float]", on: "list[float]") -> str:
    if is_within_noise(off, on):
        share = noise(off, on) / mean(off)
        advice = " Try more --rounds." if share > COARSE_NOISE else ""
        return f"The whole times differ by less than the noise, which is {share:.0%}.{advice}"
    change = mean(on) / mean(off) - 1
    return f"With Kerf the program takes {abs(change):.0%} {'more' if change > 0 else 'less'} time."


def routine_cells(label: str, routines: "Collection[str]", off: Side, on: Side) -> "list[str]":
    calls = [f"{side.calls_of(routines):,.0f}" for side in (off, on)]
    return [label, *calls, *time_cells(off.seconds_in(routines), on.seconds_in(routines))]


def section(title: str, routines: "list[str]", most: int, off: Side, on: Side) -> "list[list[str]]":
    """The last row adds up those that do not fit."""
    shown = routines if len(routines) <= most else routines[: most - 1]
    rows = [[title if routines else f"{title} none"]]
    for routine in shown:
        share = on.served_share(routine)
        part = f" ({min(max(share, 0.01), 0.99):.0%} served)" if 0 < share < 1 else ""
        rows.append(routine_cells(f"  {routine}{part}", [routine], off, on))
    rest = routines[len(shown) :]
    if rest:
        rows.append(routine_cells(f"  {len(rest)} others", rest, off, on))
    return rows


def report(off: Side, on: Side, first_counts: Counts) -> "list[str]":
    def cost(routine: str) -> "tuple[float, str]":
        return max(mean(side.seconds_in([routine])) for side in (off, on)), routine

    names = {row.routine for run in off.counts + on.counts for row in run.rows}
    routines = sorted(names, key=cost, reverse=True)
    table = [list(HEADINGS), ["Whole program", "", "", *time_cells(off.seconds, on.seconds)]]
    means = f"Times are means of {len(off.seconds)} runs."
    if not routines:  # Any difference is then that of loading Kerf, and deserves no verdict.
        no_call = "The program made no call of the BLAS or LAPACK that Kerf can see."
        return [*columns(table), "", *(caveats(first_counts) or [no_call]), means]
    served = [routine for routine in routines if on.served_share(routine) >= 0.5]
    others = [routine for routine in routines if routine not in served]
    table.append(routine_cells("BLAS and LAPACK", routines, off, on))
    table += section("Served by Kerf:", served, MOST_SERVED_ROWS, off, on)
    table += section("Not served by Kerf:", others, MOST_UNSERVED_ROWS, off, on)
    return [
        *columns(table),
        "",
        verdict(off.seconds, on.seconds),
        *caveats(first_counts),
        f"{means} A routine's time is summed over all threads.",
        "Both sides set OPENBLAS_THREAD_TIMEOUT, so off can beat a plain run.",
    ]
