"""Where a delimited file's table begins, and what parts its cells."""

import csv
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from streamscore.events.fields import first_steps
from streamscore.events.inputs.names import folded

SEPARATORS = ",;\t|"
LINES_SEARCHED = 50


class Header(NamedTuple):
    names: list[str]
    separator: str
    lines: int
    """The lines up to and including the header's last."""
    is_padded: bool
    """Whether a space follows each separator."""


class _Row(NamedTuple):
    cells: list[str]
    last_line: int

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def naming(self, wanted: set[str]) -> int:
        return len(wanted.intersection(map(folded, self.cells))) if wanted else 0


def find_header(lines: Sequence[str], separator: str | None, paths: Sequence[str]) -> Header:
    """The first row that names the most of `paths`, or else the first that looks like a header.

    >>> find_header(["Traffic, by day", "", "day;bytes", "1;2,5", "2;3"], None, ["bytes"])
    Header(names=['day', 'bytes'], separator=';', lines=3, is_padded=False)
    """
    wanted = {folded(str(step.member)) for path in paths for step in first_steps(path)}
    readings = [(mark, _rows(lines, mark)) for mark in separator or SEPARATORS]
    candidates = [
        (row.naming(wanted), _fit(rows), mark, row)
        for mark, rows in readings
        for row in [_most_named(rows, wanted) or _first_full(rows)]
    ]
    *_, mark, row = max(candidates, key=lambda candidate: candidate[:2])
    is_padded = len(row.cells) > 1 and lines[row.last_line - 1].count(f"{mark} ") >= row.filled - 1
    return Header(row.cells, mark, row.last_line, is_padded and row.filled > 1)


def _rows(lines: Sequence[str], separator: str) -> list[_Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = []
    with suppress(csv.Error):
        for cells in reader:
            rows.append(_Row(cells, reader.line_num))
    return [row for row in rows if row.filled] or [_Row([], len(lines))]


def _usual_width(rows: list[_Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width] * min(width, 2), width))


def _fit(rows: list[_Row]) -> tuple[int, int]:
    """How much these rows look like a table."""
    width = _usual_width(rows)
    return sum(len(row.cells) == width > 1 for row in rows), width


def _most_named(rows: list[_Row], wanted: set[str]) -> _Row | None:
    best = max(rows, key=lambda row: (row.naming(wanted), row.filled > 1))
    return best if best.naming(wanted) else None


def _first_full(rows: list[_Row]) -> _Row:
    """A title leaves cells empty. A header leaves at most the one above an index."""
    width = _usual_width(rows)
    fullest = max(row.filled for row in rows if len(row.cells) == width)
    table = (row for row in rows if len(row.cells) <= width + 1)
    return next(row for row in table if row.filled + (row.cells[:1] == [""]) >= fullest)
