"""Columns of Python values to Arrow and back, with nothing lost on the way."""

from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from streamscore.events.arrow_values import listed
from streamscore.events.columns import Column


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


JSON = msgspec.json.Encoder(enc_hook=_plain)


def python_values(column: Column) -> list[Any]:
    return column if isinstance(column, list) else listed(column)


def arrow_column(column: Column) -> pa.Array | pa.ChunkedArray:
    """A typed column where the values share a simple type, else their text."""
    if not isinstance(column, list):
        return column
    kinds = set(map(type, column)) - {type(None)}
    if kinds == {int, float} or (len(kinds) < 2 and kinds.isdisjoint({dict, list})):
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(column)
    return _texts(column)


def text_column(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Any column as text. What is nested becomes JSON."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if not pa.types.is_duration(column.type):  # which Arrow would print without its unit
        with suppress(pa.ArrowException):
            return column.cast(pa.string())
    return _texts(python_values(column))


def _texts(values: list[Any]) -> pa.Array:
    return pa.array(list(map(_text, values)), pa.string())


def _text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return JSON.encode(value).decode().strip('"')
