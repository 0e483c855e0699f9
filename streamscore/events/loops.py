"""Loops over a batch that run in C, so that Python code runs only for the odd row out."""

import struct
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count
from math import nan
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from streamscore.events.batch import Coded

Value = TypeVar("Value")
Other = TypeVar("Other")


def collect(results: Iterator[Value], recover: Callable[[int, Exception], Value]) -> list[Value]:
    """List a `map`, taking `recover(row, error)` for each row that raises.

    A `map` carries on after an error, so one bad row costs nothing to its neighbours.

    >>> collect(map(int, ["1", "?", "3"]), lambda row, error: -1)
    [1, -1, 3]
    """
    collected: list[Value] = []
    while True:
        try:
            collected.extend(results)
            return collected
        except Exception as error:
            collected.append(recover(len(collected), error))


def floats(values: Sequence[Any]) -> NDArray[np.float64]:
    """Python numbers as a read-only array, NaN for None. Anything else is a `struct.error`."""
    pack = struct.Struct(f"{len(values)}d").pack
    try:
        return np.frombuffer(pack(*values))
    except struct.error:
        if isinstance(values[0], str):
            raise
        return np.frombuffer(pack(*[nan if value is None else value for value in values]))


def factorize(values: Collection[Value]) -> Coded[Value]:
    """Number the distinct values in the order in which they first appear."""
    numbering: dict[Value, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbering.__getitem__, values), np.int32, len(values))
    return Coded(codes, list(numbering))


def recode(codes: NDArray[np.int32], values: Sequence[Other]) -> Coded[Other]:
    """A column with new values for the old codes, merging those that have become equal."""
    if len(set(values)) == len(values):
        return Coded(codes, values)
    merged = factorize(values)
    return Coded(merged.codes[codes], merged.values)


def concatenate(parts: Sequence[Coded[Value]]) -> Coded[Value]:
    codes = []
    values: list[Value] = []
    for part in parts:
        codes.append(part.codes + len(values))
        values += part.values
    return recode(np.concatenate(codes), values)


def expand(column: Coded[Value]) -> list[Value]:
    """One value for each row."""
    return list(map(column.values.__getitem__, column.codes.tolist()))
