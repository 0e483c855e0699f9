"""How surprising an event's categorical values are, from the tables that `counting` makes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.model.compiled import routine
from streamscore.model.layout import (
    CATEGORICAL,
    EDGE,
    EDGE_WORDS,
    MODEL,
    TABLE,
    VALUE,
    VALUE_WORDS,
    Header,
)
from streamscore.model.rows import ABSENT
from streamscore.model.simd import Pointer, record_at

NO_PARTNER = -1


class Finding(NamedTuple):
    """The most surprising thing about one categorical value."""

    alone: float
    """The surprise of the value by itself."""
    surprise: float
    partner: int
    """The feature beside which the value is most surprising."""
    alternatives: Pointer
    """The surprise that each level would have been, beside that partner."""
    alternative_count: int


@routine
def find_levels(model: Pointer, codes: NDArray[np.int32], levels: Pointer) -> None:
    """Place each of an event's values in its feature's order of frequency."""
    categorical = model + record_at(model, MODEL).categoricals
    for feature in range(len(codes)):
        header = record_at(categorical, CATEGORICAL)
        known = codes[feature] != ABSENT and header.value_count > 0
        levels[feature] = _level_of(categorical, codes[feature]) if known else ABSENT
        categorical += header.size


@routine
def examine(
    categorical: Pointer, level: int, numbers: NDArray[np.float64], levels: Pointer
) -> Finding:
    header = record_at(categorical, CATEGORICAL)
    table = categorical + header.tables
    finding = Finding(0.0, 0.0, NO_PARTNER, table + record_at(table, TABLE).surprises, 1)
    for index in range(0 if level == ABSENT else header.table_count):
        shape = record_at(table, TABLE)
        row = _row_for(table, numbers, levels)
        if row != ABSENT:
            surprises = table + shape.surprises + row * shape.columns
            surprise = np.float64(surprises[min(level, shape.columns - 1)])
            if index == 0 or surprise > finding.surprise:
                alone = surprise if index == 0 else finding.alone
                finding = Finding(alone, surprise, shape.partner, surprises, shape.columns - 1)
        table += shape.size
    return finding


@routine
def error_for(model: Pointer, surprise: float) -> float:
    """An error that is about as rare among the numeric errors as the value is among values."""
    header = record_at(model, MODEL)
    return float(header.typical_error * (math.exp(header.steepness * surprise) - 1.0))


@routine
def value_of(categorical: Pointer, index: int) -> Header:
    start = categorical + record_at(categorical, CATEGORICAL).values
    return record_at(start + index * VALUE_WORDS, VALUE)


@routine
def _level_of(categorical: Pointer, code: int) -> int:
    """Values that the model doesn't know share the level after the last."""
    count: int = record_at(categorical, CATEGORICAL).value_count
    low, span = 0, count
    while span > 1:
        half = span >> 1
        low += half if value_of(categorical, low + half).code <= code else 0
        span -= half
    found = value_of(categorical, low)
    return int(found.level) if found.code == code else count


@routine
def _row_for(table: Pointer, numbers: NDArray[np.float64], levels: Pointer) -> int:
    """The row for the partner's value: a categorical's level, or a number's bin."""
    shape = record_at(table, TABLE)
    if shape.partner == NO_PARTNER:
        return 0
    if shape.partner >= len(numbers):
        return min(int(levels[shape.partner - len(numbers)]), int(shape.rows) - 1)
    if math.isnan(numbers[shape.partner]):
        return ABSENT
    row, edges = 0, table + shape.edges
    for edge in range(shape.rows - 1):
        row += numbers[shape.partner] > record_at(edges + edge * EDGE_WORDS, EDGE).value
    return row
