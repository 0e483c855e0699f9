"""How trained models lie in one array of 32-bit words, on disk and in memory.

Each part is a header followed by its sections. A header field that is named after a section holds
the distance to it, in words, so a part can be moved as a whole. One array keeps the cost of calling
the kernel low, and all that one event needs is contiguous.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Words: TypeAlias = NDArray[np.uint32]
Header: TypeAlias = Any
"""One record of a dtype below."""


def _header(integers: str, reals: str = "") -> np.dtype[np.void]:
    fields = [(name, "<i8") for name in integers.split()]
    return np.dtype(fields + [(name, "<f8") for name in reals.split()])


STACK = _header("size model_count numeric_count categorical_count scratch starts models")
"""`scratch` is the floats that the widest network needs for a row. Each model has a `START`."""
START = _header("model")

MODEL = _header(
    "size network_count code_length levels networks categoricals", "typical_error steepness"
)

NETWORK = _header(
    "size features encoder middle decoder levels sigmoid_output squashed clustered "
    "columns shifts layers emphases donors",
    "weight floor sharpness code_centre code_gain squash_gain",
)

COLUMN = np.dtype(
    [("source", "<i4"), ("logged", "<i4")]
    + [(name, "<f8") for name in ("origin", "gain", "log_centre", "log_gain", "low", "high")]
)
"""How one input is made from the numeric feature `source`: see `inputs.scaled`."""

CATEGORICAL = _header("size value_count table_count values tables")
VALUE = np.dtype([("code", "<i4"), ("level", "<i4")])
"""Sorted by code. Level 0 is the most frequent value."""
TABLE = _header("size partner rows columns edges surprises")
"""`partner` counts numeric features, then categorical ones. The first table has none."""
EDGE = _header("", "value")
"""The top of one bin of a numeric partner."""

START_WORDS, COLUMN_WORDS, VALUE_WORDS, EDGE_WORDS = (
    part.itemsize // 4 for part in (START, COLUMN, VALUE, EDGE)
)


def pack(header: np.dtype[np.void], sections: Mapping[str, Any], **fields: float) -> Words:
    """Join a header and its sections, each of which is some arrays end to end."""
    parts, size = [], header.itemsize // 4
    for name, arrays in sections.items():
        fields[name] = size
        for array in arrays:
            parts.append(np.ascontiguousarray(array).reshape(-1).view(np.uint32))
            size += len(parts[-1])
        parts.append(np.zeros(size % 2, np.uint32))  # 64-bit fields need even positions.
        size += size % 2
    fields["size"] = size
    record = np.array([tuple(fields[name] for name in header.names or ())], header)
    return np.concatenate([record.view(np.uint32), *parts])


def read(words: Words, header: np.dtype[np.void], start: int = 0) -> Header:
    return words[start : start + header.itemsize // 4].view(header)[0]
