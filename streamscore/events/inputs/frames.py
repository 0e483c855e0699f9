"""Data that is already in memory: frames, Arrow data and dicts of columns."""

import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from streamscore.errors import UserError
from streamscore.events.columns import Column
from streamscore.events.inputs.names import Names
from streamscore.events.inputs.piece import IN_MEMORY, PIECE_ROWS
from streamscore.events.inputs.tables import TablePiece, arrow_piece

_FEW_ROWS = 16
"""Up to here, plain lists cost less than a call into pandas or Arrow for each column."""


def is_from(library: str, kind: str, data: object) -> bool:
    """`isinstance` for a library that we neither require nor wish to load."""
    return isinstance(data, getattr(sys.modules.get(library), kind, ()))


def pandas_pieces(frame: Any) -> Iterator[TablePiece]:
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    labels = frame.columns.tolist()
    if len(frame) <= _FEW_ROWS:
        columns = _objects(frame).T.tolist()
        return _slices(labels, columns.__getitem__, len(frame))
    return _slices(labels, lambda position: frame.iloc[:, position], len(frame))


def polars_pieces(frame: Any) -> Iterator[TablePiece]:
    return _slices(frame.columns, frame.to_series, len(frame))


def mapping_pieces(columns: Mapping[Any, Any]) -> Iterator[TablePiece]:
    for name, column in columns.items():
        if isinstance(column, str | bytes | Mapping) or not hasattr(column, "__len__"):
            raise UserError(
                f"A dict is read as columns, but `{name}` is not one. "
                "Put a single event in a list: [event]."
            )
    lengths = {len(column): name for name, column in columns.items()}
    if len(lengths) > 1:
        sizes = ", ".join(f"`{name}` has {length:,}" for length, name in lengths.items())
        raise UserError(f"The columns differ in length: {sizes}.")
    return _slices(list(columns), list(columns.values()).__getitem__, max(lengths, default=0))


def arrow_pieces(data: Any) -> Iterator[TablePiece]:
    """Anything that offers Arrow's stream interface."""
    stream = pa.RecordBatchReader.from_stream(data)
    first = 0
    for rows in stream:
        for start in range(0, len(rows), PIECE_ROWS):
            yield arrow_piece(IN_MEMORY, rows.slice(start, PIECE_ROWS), first + start)
        first += len(rows)
    if not first:
        yield arrow_piece(IN_MEMORY, stream.schema.empty_table(), first)


def _slices(labels: list[Any], whole: Callable[[int], Any], rows: int) -> Iterator[TablePiece]:
    names = Names(list(map(str, labels)), IN_MEMORY.name)
    converted: dict[int, Column] = {}

    def column_at(start: int, position: int) -> Column:
        if position not in converted:
            converted[position] = _column(whole(position))
        column = converted[position]
        return column if rows <= PIECE_ROWS else column[start : start + PIECE_ROWS]

    for start in range(0, rows or 1, PIECE_ROWS):
        row_numbers = range(start, min(start + PIECE_ROWS, rows))
        yield TablePiece(IN_MEMORY, names, partial(column_at, start), row_numbers)


def _column(values: Any) -> Column:
    if isinstance(values, list | pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, np.ndarray):
        return _numpy_column(values)
    if is_from("pandas", "Series", values):
        return _pandas_column(values)
    if is_from("polars", "Series", values):
        return values.to_list() if len(values) <= _FEW_ROWS else values.to_arrow()
    return list(values)


def _numpy_column(values: np.ndarray[Any, Any]) -> Column:
    if values.dtype.kind == "M":
        return pa.array(values.astype("datetime64[us]"))
    if values.dtype.kind == "m":
        return pa.array(values.astype("timedelta64[us]"))
    if values.dtype.kind in "biufU" and values.ndim == 1 and len(values) > _FEW_ROWS:
        return pa.array(values)
    listed: list[Any] = values.tolist()
    return listed


def _pandas_column(series: Any) -> Column:
    # Arrow would force one type on a column of Python objects, or fail to.
    if getattr(series.dtype, "categories", series).dtype == object:
        return _numpy_column(_objects(series))
    return pa.array(series)


def _objects(cells: Any) -> np.ndarray[Any, Any]:
    """A frame or a series as Python objects, with None for each of pandas' kinds of absence."""
    objects = cells.to_numpy(object)
    return np.where(sys.modules["pandas"].isna(objects), None, objects)  # type: ignore[call-overload,no-any-return]
