"""CSV and its relatives. Every cell is read as text: the config says what is a number."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from io import StringIO
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from streamscore.config.files import FilesConfig
from streamscore.errors import UserError
from streamscore.events.batch import Batch, Cause, Refusal
from streamscore.events.columns import Column
from streamscore.events.inputs.cells import JSON
from streamscore.events.inputs.header import LINES_SEARCHED, Header, find_header
from streamscore.events.inputs.names import Names
from streamscore.events.inputs.piece import Origin
from streamscore.events.inputs.spelling import Spelling
from streamscore.events.inputs.tables import TablePiece
from streamscore.events.inputs.text import LONGEST_LINE, Text
from streamscore.events.layout import Layout

_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_TOTALS = Refusal(Cause.MALFORMED, "the last row holds totals, which are no event")
_HEADER_AGAIN = Refusal(Cause.MALFORMED, "the row repeats the header; give several files as a glob")


class _Block(NamedTuple):
    cells: list[pa.Array]
    row_numbers: Any
    refused: dict[int, Refusal]
    lines: int


@dataclass
class DelimitedPiece(TablePiece):
    refused: Mapping[int, Refusal]
    spelling: Spelling

    def batch(self, layout: Layout) -> Batch:
        return layout.batch(self.spelling.respell(self.columns(layout.paths), layout), self.refused)

    def advice(self, path: str, row: int) -> str:
        return self.spelling.advice(path, self.columns([path])[path][row].as_py())

    def payloads(self, layout: Layout) -> Sequence[bytes]:
        payloads = list(super().payloads(layout))
        for row in self.refused:  # sent as a list of cells, which a decoder refuses too
            payloads[row] = JSON.encode(list(self.events([row])[0].values()))
        return payloads

    def _standard_columns(self, layout: Layout) -> dict[str, Column]:
        columns = self.spelling.respell(self.columns(layout.paths), layout)
        for field in layout.features:
            if not field.function:
                columns[field.path] = list(map(_typed, columns[field.path].to_pylist()))
        return columns


def delimited_pieces(
    text: Text, origin: Origin, files: FilesConfig, paths: Sequence[str]
) -> Iterator[DelimitedPiece]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    head = text.lines(LINES_SEARCHED)
    header = find_header(head, files.separator, paths)
    if not header.names:
        raise UserError(f"{origin.name} has no header in its first {LINES_SEARCHED} lines.")
    text.put_back("".join(head[header.lines :]))
    names, spelling = Names(header.names, origin.name), Spelling(files, origin.name)
    first_line = header.lines + 1
    while True:
        lines = text.block()
        block = _regular(lines, header, first_line) or _irregular(lines, text, header, first_line)
        block.refused.update(dict.fromkeys(_header_repeats(block.cells, header), _HEADER_AGAIN))
        is_last = text.is_exhausted()
        if is_last and _ends_with_totals(block.cells[0]):
            block.refused[len(block.row_numbers) - 1] = _TOTALS
        yield DelimitedPiece(
            origin, names, block.cells.__getitem__, block.row_numbers, block.refused, spelling
        )
        first_line += block.lines
        if is_last:
            return


def _header_repeats(cells: list[pa.Array], header: Header) -> list[int]:
    """Files that were joined end to end leave their headers among the rows."""
    if len(cells) < 2:  # a lone cell may equal its column's name by chance
        return []
    rows = pc.indices_nonzero(pc.equal(cells[1], header.names[1]))
    for column, name in zip(cells, header.names, strict=True):
        if len(rows):
            found = pc.utf8_ltrim(column.take(rows).fill_null(""), "\N{BYTE ORDER MARK}")
            rows = rows.filter(pc.equal(found, name))
    return list(rows.to_pylist())


def _ends_with_totals(first_column: pa.Array) -> bool:
    last = first_column[-1].as_py() if len(first_column) else None
    if not last or last.strip(" :").lower() not in ("total", "totals", "grand total"):
        return False
    return bool(first_column.to_pylist().count(last) == 1)


def _typed(cell: str | None) -> object:
    """A cell as a JSON number, if it is spelled as one."""
    return msgspec.Raw(cell.encode()) if cell and _JSON_NUMBER.fullmatch(cell) else cell


def _regular(lines: str, header: Header, first_line: int) -> _Block | None:
    """Arrow's fast reading, if every line is one whole row."""
    if header.is_padded:
        return None
    data = (lines if lines.endswith(("\n", "\r")) else f"{lines}\n").encode()
    names = list(map(str, range(len(header.names))))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 30),
            pyarrow.csv.ParseOptions(delimiter=header.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    cells = [column.chunk(0) for column in table.combine_chunks().columns]
    if b'"' in data and any(map(_has_line_break, cells)):
        return None
    row_numbers = np.arange(first_line, first_line + len(table))
    if all(column.null_count for column in cells):
        filled = reduce(pc.or_, map(pc.is_valid, cells))
        cells = [column.filter(filled) for column in cells]
        row_numbers = row_numbers[filled.to_numpy(zero_copy_only=False)]
    return _Block(cells, row_numbers, {}, len(table))


def _has_line_break(column: pa.Array) -> bool:
    characters = column.buffers()[2].to_pybytes()
    return b"\n" in characters or b"\r" in characters


def _irregular(lines: str, text: Text, header: Header, first_line: int) -> _Block:
    """Row by row, to place each ragged row and to find an unclosed quote."""
    own = StringIO(lines, newline="").readlines()
    reader = csv.reader(
        chain(own, iter(text.line, "")),  # a quoted cell may run on past the block
        delimiter=header.separator,
        skipinitialspace=header.is_padded,
        strict=True,
    )
    rows: list[list[str]] = []
    row_numbers, refused, width = [], {}, len(header.names)
    while reader.line_num < len(own):
        line = first_line + reader.line_num
        try:
            cells = next(reader)
        except csv.Error:
            raise UserError(
                f"{text.name}, row {line}: a quoted cell is not closed, or has text after its "
                'closing quote. Close it, and double any quote inside it ("").'
            ) from None
        if not "".join(cells).strip():
            continue
        if len(cells) != width:
            cells, refusal = _fitted(cells, header)
            if refusal:
                refused[len(rows)] = refusal
        rows.append(cells)
        row_numbers.append(line)
    columns = [pa.array([row[at] or None for row in rows], pa.string()) for at in range(width)]
    return _Block(columns, row_numbers, refused, reader.line_num)


def _fitted(cells: list[str], header: Header) -> tuple[list[str], Refusal | None]:
    """A row at the header's width. Surplus cells stay, in the last column."""
    width = len(header.names)
    if not "".join(cells[width:] + header.names[len(cells) :]).strip():
        return (cells + [""] * width)[:width], None
    problem = f"the header has {width} cells, but the row has {len(cells)}"
    if len(cells) < width:
        return cells + [""] * (width - len(cells)), Refusal(Cause.MALFORMED, problem)
    problem += f"; a cell that holds {header.separator!r} needs quotes"
    surplus = header.separator.join(cells[width - 1 :])
    return [*cells[: width - 1], surplus], Refusal(Cause.MALFORMED, problem)
