"""The table that `kerf_blas.summary()` returns and `--summary` prints."""

from html import escape
from typing import Iterator

from ._counting import Counts, Row
from ._text import caveats, columns, duration

HEADINGS = "routine", "served by Kerf", "calls", "time", "share"


class Summary:
    """Its rows have `routine`, `served`, `calls` and `seconds`. The costliest comes first."""

    def __init__(self, counts: Counts, has_just_started: bool = False) -> None:
        self.rows = counts.rows
        self._notes = caveats(counts)
        self._has_just_started = has_just_started

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Row:
        return self.rows[index]

    def __repr__(self) -> str:
        table = columns([HEADINGS, *self._cells()]) if self.rows else []
        return "\n".join([self._title(), *(f"  {line}" for line in table), *self._notes])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: "tuple[str, ...]") -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        title, *notes = (f"<p>{escape(text)}</p>" for text in (self._title(), *self._notes))
        body = "".join(row("td", cells) for cells in self._cells())
        table = f"<table><thead>{row('th', HEADINGS)}</thead><tbody>{body}</tbody></table>"
        return "".join([title, table if self.rows else "", *notes])

    def _title(self) -> str:
        if self._has_just_started:
            return (
                "Kerf summary: counting starts now, and earlier calls were not counted.\n"
                "Call kerf_blas.summary() again after the work that you want to see."
            )
        if not self.rows:
            return "Kerf summary: no calls of the BLAS or LAPACK have been counted."
        calls = sum(row.calls for row in self.rows)
        served = [row for row in self.rows if row.served]
        whole = f"{calls:,} call{'s' * (calls != 1)} took {duration(_total(self.rows))}"
        kerfs = f"{sum(row.calls for row in served):,}, in {duration(_total(served))}"
        return f"Kerf summary: {whole}. Kerf served {kerfs if served else 'none'}."

    def _cells(self) -> "list[tuple[str, ...]]":
        total = _total(self.rows)
        return [
            (
                row.routine,
                "yes" if row.served else "no",
                f"{row.calls:,}",
                duration(row.seconds),
                f"{row.seconds / total if total else 0:.1%}",
            )
            for row in self.rows
        ]


def _total(rows: "list[Row]") -> float:
    return sum(row.seconds for row in rows)
