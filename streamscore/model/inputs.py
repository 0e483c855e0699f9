"""From the user's units to a network's inputs, and back."""

import math
import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.model.compiled import compiled, routine
from streamscore.model.layout import Header

_LARGEST = sys.float_info.max
_LINEAR_LIMIT = 1e9
"""Past this, an input grows as its logarithm: it keeps rising, and its square fits a float32."""

MEMO = np.dtype([("argument", "f8"), ("logarithm", "f8")])
"""The latest logarithm of a value, which a model's next network mostly needs again."""
MEMO_WORDS = MEMO.itemsize // 4


class Scale(NamedTuple):
    """A copy of a `COLUMN` that can stay in registers."""

    origin: float
    gain: float
    logged: bool
    log_centre: float
    log_gain: float


@routine
def scale_of(column: Header) -> Scale:
    return Scale(column.origin, column.gain, column.logged != 0, column.log_centre, column.log_gain)


@routine
def scaled(value: float, scale: Scale, memo: Header) -> float:
    """One input. This is done in float64, so that a large offset costs no precision."""
    distance = (value - scale.origin) * scale.gain
    if scale.logged:
        if distance != memo.argument:
            memo.argument, memo.logarithm = distance, _signed_log(distance)
        distance = (memo.logarithm - scale.log_centre) * scale.log_gain
    if abs(distance) > _LINEAR_LIMIT:
        return _LINEAR_LIMIT * _signed_log(distance * ((math.e - 1) / _LINEAR_LIMIT))
    return distance


@routine
def unscaled(output: float, column: Header) -> float:
    """One output in the user's units, within the range that training saw."""
    if column.logged:
        logarithm = output / column.log_gain + column.log_centre
        output = math.copysign(math.expm1(abs(logarithm)), logarithm)
    return float(min(max(output / column.gain + column.origin, column.low), column.high))


@routine
def _signed_log(value: float) -> float:
    return math.copysign(math.log(1.0 + min(abs(value), _LARGEST)), value)


@compiled
def scale_all(
    numbers: NDArray[np.float64], columns: NDArray[np.void], memo: NDArray[np.void]
) -> None:
    """Turn a table with one feature for each column into inputs, in place."""
    for feature in range(len(columns)):
        scale = scale_of(columns[feature])
        for row in range(len(numbers)):
            if not math.isnan(numbers[row, feature]):
                numbers[row, feature] = scaled(numbers[row, feature], scale, memo[0])
