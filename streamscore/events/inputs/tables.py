"""Rows that arrive as columns: from Parquet, from a frame, or from a delimited file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from streamscore.errors import UserError
from streamscore.events.columns import Column
from streamscore.events.fields import value_at
from streamscore.events.inputs.cells import JSON, arrow_column, python_values
from streamscore.events.inputs.names import Names, distinct
from streamscore.events.inputs.piece import Origin, Piece
from streamscore.events.layout import Layout


@dataclass
class TablePiece(Piece):
    origin: Origin
    names: Names
    column_at: Callable[[int], Column]
    """Called only for the columns that are needed, since a frame may have many more."""
    row_numbers: Sequence[int]

    def __len__(self) -> int:
        return len(self.row_numbers)

    def place(self, row: int) -> str:
        return f"row {self.row_numbers[row]}"

    def columns(self, paths: Sequence[str]) -> dict[str, Column]:
        return {path: self._find(self.names, self.column_at, path) for path in paths}

    def table(self) -> pa.Table:
        columns = [arrow_column(column) for column in self._all_columns()]
        return pa.Table.from_arrays(columns, list(self.names.listed))

    def objects(self) -> list[dict[str, Any]]:
        return _as_objects(self.names.listed, self._all_columns())

    def events(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        chosen = pa.array(rows, pa.int64())
        return _as_objects(
            self.names.listed,
            [
                [column[row] for row in rows] if isinstance(column, list) else column.take(chosen)
                for column in self._all_columns()
            ],
        )

    def payloads(self, layout: Layout) -> Sequence[bytes]:
        # The stream is strict about names, so each field is spelled as the config spells it.
        columns = dict(zip(distinct(self.names.listed), self._all_columns(), strict=True))
        for path, column in self._standard_columns(layout).items():
            position, rest = self.names.start(path)
            if not rest:
                columns.pop(self.names.listed[position], None)
                columns[path] = column
        return list(map(JSON.encode, _as_objects(list(columns), list(columns.values()))))

    @property
    def has_fixed_columns(self) -> bool:
        return self.origin.alone and self.origin.file is not None

    def _all_columns(self) -> list[Column]:
        return list(map(self.column_at, range(len(self.names.listed))))

    def _standard_columns(self, layout: Layout) -> dict[str, Column]:
        return self.columns(layout.paths)

    def _find(self, names: Names, column_at: Callable[[int], Column], path: str) -> Column:
        position, rest = names.start(path)
        column = column_at(position)
        return self._inside(column, names.listed[position], rest) if rest else column

    def _inside(self, column: Column, name: str, path: str) -> Column:
        owner = f"{self.origin.name}: `{name}`"
        if isinstance(column, pa.Array | pa.ChunkedArray):
            if pa.types.is_struct(column.type):
                members = Names(column.type.names, owner)
                return self._find(members, column.flatten().__getitem__, path)
            if not (pa.types.is_nested(column.type) or pa.types.is_null(column.type)):
                raise UserError(f"{owner} holds single values, so there is no `{path}` inside it.")
        return [value_at(value, path) for value in python_values(column)]


def arrow_piece(origin: Origin, rows: pa.RecordBatch | pa.Table, first: int) -> TablePiece:
    names = Names(rows.schema.names, origin.name)
    return TablePiece(origin, names, partial(_column_of, rows), range(first, first + len(rows)))


def _column_of(rows: pa.RecordBatch | pa.Table, position: int) -> Column:
    column = rows.column(position)
    # Arrow can't yet take or filter the rows of a string view.
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def _as_objects(names: Sequence[str], columns: list[Column]) -> list[dict[str, Any]]:
    keys = distinct(names)
    rows = zip(*map(python_values, columns), strict=True)
    return [dict(zip(keys, row, strict=True)) for row in rows]
