"""Whole columns of raw values as numbers, times, lengths or texts.

A column is a list of Python values or an Arrow array. Each function gives what `values` defines,
and notes in `problems` the rows that hold a bad value, which it leaves absent.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from math import nan
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from streamscore.events import timestamps
from streamscore.events.arrow_values import listed
from streamscore.events.batch import Coded
from streamscore.events.loops import collect, factorize, floats, recode
from streamscore.events.values import (
    NUMBER_WORDS,
    BadValueError,
    as_length,
    as_number,
    as_text,
    as_time,
)

Column: TypeAlias = "list[Any] | pa.Array | pa.ChunkedArray"
Problems = dict[int, str]
Floats = NDArray[np.float64]

_PLAIN_TYPES = frozenset({str, int, float, type(None)})
_USUAL_NUMBER = r"^-?\d+(\.\d+)?([eE][+-]?\d\d?)?$"
_FEW_ROWS = 16
"""Up to here, a call into Arrow or numpy costs more than a Python loop."""


def numbers(column: Column, problems: Problems) -> Floats:
    if not isinstance(column, list):
        return _arrow_numbers(_plain(column), problems)
    try:
        return floats(column)
    except struct.error:
        translated: Iterator[Any] = map(NUMBER_WORDS.get, column, column)
        parsed = map(float, translated)
        return floats(collect(parsed, lambda row, _: _read(as_number, column, row, problems)))


def times(column: Column, problems: Problems) -> Floats:
    if not isinstance(column, list):
        column = _plain(column)
    elif len(column) <= _FEW_ROWS:
        return floats([_read(as_time, column, row, problems) for row in range(len(column))])
    seconds, unread = timestamps.read_usual(column)
    if rows := unread.tolist():
        values: Any = column
        if not isinstance(column, list):
            values = dict(zip(rows, listed(column.take(unread)), strict=True))
        seconds[unread] = [_read(as_time, values, row, problems) for row in rows]
    return seconds


def lengths(column: Column) -> Floats:
    if not isinstance(column, list):
        column = _plain(column)
        if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
            return numbers(column.value_lengths(), {})
        column = listed(column)
    usual = (list, str)
    return floats(
        [
            nan if value is None else (type(value) in usual and len(value)) or as_length(value)
            for value in column
        ]
    )


def texts(column: Column, problems: Problems) -> Coded[str | None]:
    raw = _distinct(column, problems)
    return recode(raw.codes, list(map(TEXTS.__getitem__, raw.values)))


def whole_number_texts(column: Floats) -> Coded[str | None]:
    """Hours, weekdays or lengths as categories."""
    raw = factorize(np.nan_to_num(column, nan=-1).astype(np.int64).tolist())
    return Coded(raw.codes, [None if number < 0 else str(number) for number in raw.values])


class _Texts(dict[object, str | None]):
    """`as_text`, remembered from batch to batch within a bounded memory."""

    def __missing__(self, value: object) -> str | None:
        text = as_text(value)
        if len(self) >= 200_000:
            self.clear()
        # Not booleans, nor what a dict would take for one: True equals 1, but not as a text.
        if type(value) in _PLAIN_TYPES and value not in (0, 1) and len(str(value)) < 100:
            self[value] = text
        return text


TEXTS = _Texts()


def _distinct(column: Column, problems: Problems) -> Coded[Any]:
    if not isinstance(column, list):
        column = _plain(column)
        with suppress(pa.ArrowNotImplementedError):
            return _arrow_distinct(column)
        column = listed(column)
    with suppress(TypeError):
        raw = factorize(column)
        # A dict takes True and 1 for one value, so where either is found all types are checked.
        suspects = raw.values if {0, 1}.isdisjoint(raw.values) else column
        if _PLAIN_TYPES.issuperset(map(type, suspects)):
            return raw
    spelled = [("true" if v else "false") if type(v) is bool else v for v in column]
    return factorize(
        [
            value if type(value) in _PLAIN_TYPES else _read(as_text, column, row, problems)
            for row, value in enumerate(spelled)
        ]
    )


def _read(meaning: Callable[[Any], Any], values: Any, row: int, problems: Problems) -> Any:
    try:
        return meaning(values[row])
    except BadValueError as error:
        problems[row] = str(error)
        return meaning(None)


def _plain(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One array, neither chunked nor dictionary-encoded."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        column = _plain(column.dictionary).take(column.indices)
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def _arrow_distinct(column: pa.Array) -> Coded[Any]:
    if pa.types.is_null(column.type):
        column = column.cast(pa.string())
    encoded = column.dictionary_encode(null_encoding="encode")
    return Coded(encoded.indices.to_numpy(), listed(encoded.dictionary))


def _arrow_numbers(column: pa.Array, problems: Problems) -> Floats:
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.string())  # Arrow's direct cast doesn't round as JSON's parser does
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return _spelled_numbers(column, problems)
    try:
        return _cast(column)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return numbers(listed(column), problems)


def _spelled_numbers(column: pa.Array, problems: Problems) -> Floats:
    with suppress(pa.ArrowInvalid):
        converted = _cast(column)
        if np.isnan(converted).sum() == column.null_count:  # Arrow has extra spellings of NaN
            return converted
    is_usual = pc.match_substring_regex(column, _USUAL_NUMBER).fill_null(True)
    converted = _cast(pc.if_else(is_usual, column, None)).copy()
    others = pc.indices_nonzero(pc.invert(is_usual)).to_numpy()
    found: Problems = {}
    converted[others] = numbers(column.take(others).to_pylist(), found)
    problems |= {int(others[position]): problem for position, problem in found.items()}
    return converted


def _cast(column: pa.Array) -> Floats:
    converted: Floats = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return converted
