"""Data that is already in memory: frames, Arrow data and dicts of columns."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from streamscore.errors import UserError
from streamscore.events.batch import Batch
from streamscore.events.columns import Column, Floats
from streamscore.events.inputs.names import Names
from streamscore.events.inputs.piece import IN_MEMORY, PIECE_ROWS
from streamscore.events.inputs.tables import TablePiece, arrow_piece
from streamscore.events.layout import Layout

_FEW_ROWS = 16
"""Up to here, plain lists cost less than a call into a library for each column."""
_NUMERIC = set("biuf")


def is_from(library: str, kind: str, data: object) -> bool:
    """`isinstance` for a library that we neither require nor wish to load."""
    return isinstance(data, getattr(sys.modules.get(library), kind, ()))


class _Columns:
    """Whole columns of any kind: lists, arrays or series."""

    def __init__(self, whole: Any) -> None:
        self._whole = whole
        self._converted: dict[int, Column] = {}

    def column(self, rows: slice, position: int) -> Column:
        if position not in self._converted:
            self._converted[position] = _column(self._series(position))
        return self._converted[position][rows]

    def numbers(self, rows: slice, positions: Sequence[int]) -> Floats | None:
        """These columns as one matrix, if they plainly hold numbers."""
        chosen = list(map(self._whole.__getitem__, positions))
        if len(chosen[0]) > PIECE_ROWS:
            chosen = [column[rows] for column in chosen]
        kinds = set(map(type, chosen))
        if kinds == {np.ndarray}:
            is_plain = all(column.dtype.kind in _NUMERIC and column.ndim == 1 for column in chosen)
        else:
            is_plain = kinds == {list} and set(map(type, chain(*chosen))) <= {int, float, bool}
        with suppress(OverflowError):
            return np.array(chosen, np.float64).T if is_plain else None
        return None

    def _series(self, position: int) -> Any:
        return self._whole[position]


class _PandasColumns(_Columns):
    def numbers(self, rows: slice, positions: Sequence[int]) -> Floats | None:
        frame = self._whole if len(self._whole) <= PIECE_ROWS else self._whole.iloc[rows]
        chosen = frame.take(positions, axis=1)
        if {dtype.kind for dtype in chosen.dtypes.tolist()} <= _NUMERIC:
            numbers: Floats = chosen.to_numpy(np.float64, na_value=np.nan)
            return numbers
        return None

    def _series(self, position: int) -> Any:
        return self._whole.iloc[:, position]


@dataclass
class _FramePiece(TablePiece):
    numbers_at: Callable[[Sequence[int]], Floats | None]

    def batch(self, layout: Layout) -> Batch:
        positions = self.names.exactly(layout.plain_features)
        numbers = self.numbers_at(positions) if positions else None
        if numbers is None:
            return super().batch(layout)
        return layout.batch(self.columns(layout.other_paths), numbers=numbers)


def pandas_pieces(frame: Any) -> Iterator[TablePiece]:
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    is_small = len(frame) <= _FEW_ROWS
    columns = _Columns(_objects(frame).T.tolist()) if is_small else _PandasColumns(frame)
    return _slices(frame.columns.tolist(), columns, len(frame))


def polars_pieces(frame: Any) -> Iterator[TablePiece]:
    is_small = 0 < len(frame) <= _FEW_ROWS
    whole = list(map(list, zip(*frame.rows(), strict=True))) if is_small else frame.get_columns()
    return _slices(frame.columns, _Columns(whole), len(frame))


def mapping_pieces(columns: Mapping[Any, Any]) -> Iterator[TablePiece]:
    whole = list(columns.values())
    if not all(map(_is_column, set(map(type, whole)))):
        name = next(name for name, column in columns.items() if not _is_column(type(column)))
        raise UserError(
            f"A dict is read as columns, but `{name}` is not one. "
            "Put a single event in a list: [event]."
        )
    lengths = dict(zip(map(len, whole), columns, strict=True))
    if len(lengths) > 1:
        sizes = ", ".join(f"`{name}` has {length:,}" for length, name in lengths.items())
        raise UserError(f"The columns differ in length: {sizes}.")
    return _slices(list(columns), _Columns(whole), max(lengths, default=0))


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


def _slices(labels: list[Any], columns: _Columns, total: int) -> Iterator[TablePiece]:
    names = Names(list(map(str, labels)), IN_MEMORY.name)
    for start in range(0, total or 1, PIECE_ROWS):
        rows = slice(start, start + PIECE_ROWS)
        column_at, numbers_at = partial(columns.column, rows), partial(columns.numbers, rows)
        yield _FramePiece(IN_MEMORY, names, column_at, range(total)[rows], numbers_at)


def _is_column(kind: type) -> bool:
    return hasattr(kind, "__len__") and not issubclass(kind, str | bytes | dict)


def _column(values: Any) -> Column:
    if isinstance(values, list | pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, np.ndarray):
        return _numpy_column(values)
    if is_from("pandas", "Series", values):
        # Arrow would force one type on a column of Python objects, or fail to.
        holds_objects = getattr(values.dtype, "categories", values).dtype == object
        return _numpy_column(_objects(values)) if holds_objects else pa.array(values)
    return values.to_arrow() if is_from("polars", "Series", values) else list(values)


def _numpy_column(values: np.ndarray[Any, Any]) -> Column:
    if values.dtype.kind == "M":
        return pa.array(values.astype("datetime64[us]"))
    if values.dtype.kind == "m":
        return pa.array(values.astype("timedelta64[us]"))
    if values.dtype.kind in "biufU" and values.ndim == 1 and len(values) > _FEW_ROWS:
        return pa.array(values)
    listed: list[Any] = values.tolist()
    return listed


def _objects(cells: Any) -> Any:
    """A frame or a series as Python objects, with None for each of pandas' kinds of absence."""
    objects = cells.to_numpy(object, copy=True)
    objects[sys.modules["pandas"].isna(objects)] = None
    return objects
