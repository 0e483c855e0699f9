"""A spreadsheet's spellings of numbers and times, turned into the standard ones."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from streamscore.config.files import FilesConfig
from streamscore.events.inputs import spelled_numbers, spelled_times
from streamscore.events.layout import Layout

_SAMPLE_ROWS = 2_000


class Spelling:
    """One file's conventions: as configured, or else as its first rows prove them."""

    def __init__(self, files: FilesConfig, owner: str) -> None:
        self._files = files
        self._owner = owner
        self._decimal: str | None = files.decimal
        self._time_formats: dict[str, str | None] = {}
        self._is_mark_settled = files.decimal is not None

    def respell(self, raw: Mapping[str, pa.Array], layout: Layout) -> dict[str, pa.Array]:
        times = [f.path for f in layout.fields if f.function in ("hour", "weekday")]
        times += [layout.time.path] if layout.time else []
        numbers = [f.path for f in layout.features if not f.function and f.path not in times]
        columns = {path: self._without_markers(column) for path, column in raw.items()}
        for path in numbers:
            columns[path] = spelled_numbers.standard(columns[path], self._mark(columns, numbers))
        for path in dict.fromkeys(times):
            if time_format := self._time_format(path, columns[path]):
                columns[path] = spelled_times.standard(columns[path], time_format)
        return columns

    def advice(self, path: str, cell: str | None) -> str:
        if path in self._time_formats:
            return "; `files.time_format` reads other spellings"
        if cell and spelled_numbers.has_marks(cell):
            return '; `files.decimal` says whether the decimal mark is "." or ","'
        if cell and not any(map(str.isdigit, cell)):
            return "; if that stands for an absent value, list it in `files.missing`"
        return ""

    def _without_markers(self, column: pa.Array) -> pa.Array:
        if not self._files.missing:
            return column
        is_marker = pc.is_in(pc.utf8_trim_whitespace(column), pa.array(self._files.missing))
        return pc.if_else(is_marker, None, column)

    def _mark(self, columns: dict[str, pa.Array], numbers: list[str]) -> str | None:
        if not self._is_mark_settled:
            samples = {path: _sample(columns[path]) for path in numbers}
            self._decimal = spelled_numbers.decimal_mark(samples, self._owner)
            self._is_mark_settled = True
        return self._decimal

    def _time_format(self, path: str, column: pa.Array) -> str | None:
        if path not in self._time_formats and column.null_count < len(column):
            self._time_formats[path] = self._files.time_format or spelled_times.time_format(
                _sample(column), f"{self._owner}: `{path}`"
            )
        return self._time_formats.get(path)


def _sample(column: pa.Array) -> list[str]:
    cells = column.unique().drop_null()
    step = len(cells) // _SAMPLE_ROWS + 1
    return [cell.strip() for cell in cells[::step].to_pylist()]
