"""From the user's units to a network's inputs, and back."""

import math
import sys

import numpy as np
from numpy.typing import NDArray

from streamscore.model.compiled import compiled, routine
from streamscore.model.layout import Header

_LARGEST = sys.float_info.max
_LINEAR_LIMIT = 1e9
"""Past this, an input grows as its logarithm: it keeps rising, and its square fits a float32."""


@routine
def scaled(value: float, column: Header) -> float:
    """One input. This is done in float64, so that a large offset costs no precision."""
    distance: float = (value - column.origin) * column.gain
    if column.logged:
        distance = (_signed_log(distance) - column.log_centre) * column.log_gain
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
    numbers: NDArray[np.float64], columns: NDArray[np.void], out: NDArray[np.float64]
) -> None:
    for row in range(len(numbers)):
        for feature in range(len(columns)):
            value = numbers[row, columns[feature].source]
            out[row, feature] = value if math.isnan(value) else scaled(value, columns[feature])
