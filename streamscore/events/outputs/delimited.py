"""CSV and TSV, made a column at a time and safe to open in a spreadsheet."""

from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from streamscore.events.inputs.cells import text_column

_STARTS_FORMULA = np.zeros(256, bool)
_STARTS_FORMULA[list(b"=+-@\t\r")] = True
_FORMULA = r"^[=+\-@\t\r]"
_HARMLESS = r"^[-+]([0-9.,' ]*([eE][-+]?[0-9]+)?%?|(?i:inf|infinity))$"


class DelimitedWriter:
    def __init__(self, sink: IO[bytes], separator: str) -> None:
        self._sink = sink
        self._separator = separator
        self._has_header = False

    def write(self, table: pa.Table) -> None:
        if not self._has_header:
            self._has_header = True
            self._write_lines([pa.array([name], pa.string()) for name in table.column_names])
        if len(table):
            self._write_lines(table.columns)

    def close(self) -> None:
        self._sink.flush()

    def _write_lines(self, columns: list[pa.Array]) -> None:
        cells = list(map(self._cells, columns))
        cells[-1] = pc.binary_join_element_wise(cells[-1], "\n", "", null_handling="replace")
        lines = pc.binary_join_element_wise(*cells, self._separator, null_handling="replace")
        self._sink.write(_characters(lines).data)

    def _cells(self, column: pa.Array) -> pa.Array:
        cells = text_column(column)
        if pa.types.is_primitive(column.type):
            return cells
        return _quoted(_defused(cells), self._separator)


def _defused(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before what a spreadsheet would run as a formula, but not a number."""
    characters = _characters(cells)
    if not len(characters):
        return cells
    offsets = _offsets(cells)
    if not _STARTS_FORMULA[characters.take(offsets[:-1] - offsets[0], mode="clip")].any():
        return cells
    is_formula = pc.and_not(
        pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS)
    )
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)


def _quoted(cells: pa.Array, separator: str) -> pa.Array:
    # A spreadsheet may part cells at a semicolon or a tab, whatever the file's own separator.
    special = f'"\r\n\t;{separator}'
    characters = _characters(cells).tobytes()
    if not any(byte in characters for byte in special.encode()):
        return cells
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, f"[{special}]"), quoted, cells)


def _offsets(cells: pa.Array) -> NDArray[np.int32]:
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)


def _characters(cells: pa.Array) -> NDArray[np.uint8]:
    """The bytes of all the cells, end to end, without a copy."""
    offsets = _offsets(cells)
    return np.frombuffer(cells.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
