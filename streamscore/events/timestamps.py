"""The usual spellings of a time, parsed a column at a time."""

import re
import struct
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from streamscore.events.loops import floats
from streamscore.events.values import EARLIEST, EPOCH_UNITS, LATEST

Floats = NDArray[np.float64]

_DATE = r"(19|20|21)\d\d-\d\d-\d\d"
_CLOCK = r"[T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?"
_SPELLINGS = {
    rf"^{_DATE}{_CLOCK}(Z|[+-]\d\d(:?\d\d)?)$": pa.timestamp("ns", "UTC"),
    rf"^{_DATE}({_CLOCK})?$": pa.timestamp("ns"),
    r"^\d+(\.\d+)?$": pa.float64(),
}


def read_usual(column: list[Any] | pa.Array) -> tuple[Floats, NDArray[np.intp]]:
    """Epoch seconds, and the rows that are present but unusual, which are left to `as_time`."""
    seconds = _from_list(column) if isinstance(column, list) else _from_arrow(column)
    unread = np.flatnonzero(~((seconds >= EARLIEST) & (seconds <= LATEST)))
    if not len(unread):
        return seconds, unread
    if isinstance(column, list):
        return seconds, unread[[column[row] is not None for row in unread.tolist()]]
    return seconds, unread[column.is_valid().to_numpy(zero_copy_only=False)[unread]]


def _from_list(values: list[Any]) -> Floats:
    with suppress(struct.error):
        return _from_counts(floats(values))
    with suppress(pa.ArrowException, UnicodeError):
        return _from_text(pa.array(values, pa.string(), from_pandas=False))
    counts = [
        value if type(value) in (int, float) and abs(value) < 1e20 else np.nan for value in values
    ]
    spelled = [value if type(value) is str and value.isascii() else None for value in values]
    return np.fmax(_from_counts(floats(counts)), _from_text(pa.array(spelled, pa.string())))


def _from_arrow(column: pa.Array) -> Floats:
    kind = column.type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return _from_text(column)
    if pa.types.is_date(kind):
        return _from_arrow(column.cast(pa.timestamp("s")))
    if pa.types.is_timestamp(kind):
        return _from_ticks(column)
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return _from_counts(column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    return np.full(len(column), np.nan)


def _from_ticks(column: pa.Array) -> Floats:
    # Python's times end at the microsecond, and every route must give the same float.
    moments = column.to_numpy(zero_copy_only=False).astype("datetime64[us]", copy=False)
    seconds: Floats = moments.view(np.int64) / 1e6
    seconds[np.abs(seconds) > 2**53 / 1e6] = np.nan  # a null, or too far off to be exact
    return seconds


def _from_counts(counts: Floats) -> Floats:
    sizes = np.abs(counts)
    units = np.ones(len(counts))
    for size, unit in EPOCH_UNITS:
        units[sizes >= size] = unit
    return counts / units


def _from_text(column: pa.Array) -> Floats:
    # A column nearly always has one spelling, and a cast is far cheaper than a match.
    first = next(filter(None, (value.as_py() for value in column[:8])), None)
    for pattern, kind in _SPELLINGS.items():
        if first and re.match(pattern, first):
            with suppress(pa.ArrowInvalid):
                return _from_arrow(column.cast(kind))
    seconds = np.full(len(column), np.nan)
    rows = np.arange(len(column))
    for pattern, kind in _SPELLINGS.items():
        matches = pc.match_substring_regex(column, pattern).fill_null(False)
        matched = matches.to_numpy(zero_copy_only=False)
        with suppress(pa.ArrowInvalid):
            seconds[rows[matched]] = _from_arrow(column.filter(matches).cast(kind))
        rows, column = rows[~matched], column.filter(pc.invert(matches))
    return seconds
