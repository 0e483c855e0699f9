"""The columns of pandas, polars, numpy and plain Python, converted only when needed."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from streamscore.events.columns import Column, Floats
from streamscore.events.inputs.piece import PIECE_ROWS

_FEW_ROWS = 16
"""Up to here, plain lists cost less than a call into a library for each column."""
_NUMERIC = set("biuf")


def is_from(library: str, kind: str, data: object) -> bool:
    """`isinstance` for a library that we neither require nor wish to load."""
    return isinstance(data, getattr(sys.modules.get(library), kind, ()))


class Columns:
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


class _PandasColumns(Columns):
    def numbers(self, rows: slice, positions: Sequence[int]) -> Floats | None:
        frame = self._whole if len(self._whole) <= PIECE_ROWS else self._whole.iloc[rows]
        chosen = frame.take(positions, axis=1)
        if {dtype.kind for dtype in chosen.dtypes.tolist()} <= _NUMERIC:
            numbers: Floats = chosen.to_numpy(np.float64, na_value=np.nan)
            return numbers
        return None

    def _series(self, position: int) -> Any:
        return self._whole.iloc[:, position]


class _PolarsColumns(Columns):
    def numbers(self, rows: slice, positions: Sequence[int]) -> Floats | None:
        chosen = self._whole[rows, positions]
        if all(kind.is_integer() or kind.is_float() for kind in set(chosen.dtypes)):
            numbers: Floats = chosen.cast(float).to_numpy()
            return numbers
        return None

    def _series(self, position: int) -> Any:
        return self._whole.to_series(position)


def pandas_columns(frame: Any) -> Columns:
    if len(frame) <= _FEW_ROWS:
        return Columns(_objects(frame).T.tolist())
    return _PandasColumns(frame)


def polars_columns(frame: Any) -> Columns:
    if 0 < len(frame) <= _FEW_ROWS:
        return Columns(list(map(list, zip(*frame.rows(), strict=True))))
    return _PolarsColumns(frame)


def _column(values: Any) -> Column:
    if isinstance(values, list | pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, np.ndarray):
        return _numpy_column(values)
    if is_from("pandas", "Series", values):
        # Arrow would force one type on a column of Python objects, or fail to.
        kind = getattr(values.dtype, "categories", values).dtype
        if not kind.name.startswith(("object", "period", "interval")):
            with suppress(TypeError, pa.ArrowException):
                return pa.array(values)
        return _numpy_column(_objects(values))
    return values.to_arrow() if is_from("polars", "Series", values) else list(values)


def _numpy_column(values: np.ndarray[Any, Any]) -> Column:
    if values.dtype.kind == "M":
        return pa.array(values.astype("datetime64[us]"))
    if values.dtype.kind == "m":
        return pa.array(values.astype("timedelta64[us]"))
    if values.dtype.kind in "biufU" and values.ndim == 1 and len(values) > _FEW_ROWS:
        with suppress(pa.ArrowException):
            return pa.array(values)
    listed: list[Any] = values.tolist()
    return listed


def _objects(cells: Any) -> Any:
    """A frame or a series as Python objects, with None for each of pandas' kinds of absence."""
    objects = cells.to_numpy(object, copy=True)
    objects[sys.modules["pandas"].isna(objects)] = None
    return objects
