"""The columnar form that every source of events is turned into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value")

Key = tuple[str | None, ...]
"""One canonical text for each key field, after grouping. None where the field is absent."""


class Cause(StrEnum):
    """Why a row has no score. A closed set, since it labels metrics."""

    TOMBSTONE = "tombstone"
    MALFORMED = "malformed"
    BAD_VALUE = "bad_value"
    NO_FEATURES = "no_features"
    OVER_LIMIT = "over_limit"
    UNKNOWN_SCHEMA = "unknown_schema"


class Refusal(NamedTuple):
    cause: Cause
    message: str
    field: str | None = None


@dataclass(frozen=True, slots=True)
class Coded(Generic[Value]):
    """A column of repeated values: row `i` holds `values[codes[i]]`."""

    codes: NDArray[np.int32]
    values: Sequence[Value]

    def __getitem__(self, row: int) -> Value:
        return self.values[int(self.codes[row])]


@dataclass(frozen=True, slots=True)
class Batch:
    """Events as columns. A refused row keeps its place, so row `i` is always input `i`."""

    numbers: NDArray[np.float64]
    """Rows by numeric features, C-contiguous. NaN where absent."""
    categories: tuple[Coded[str | None], ...]
    """One column for each categorical feature. None where absent."""
    keys: Coded[Key]
    times: NDArray[np.float64] | None
    """Epoch seconds, NaN where absent. None if the config names no time."""
    refused: Mapping[int, Refusal]

    def __len__(self) -> int:
        return len(self.numbers)
