"""Ranges of numeric features, by which a group of rows is known."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.model.compiled import compiled, routine

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_LEAST_ROWS, _LEAST_SHARE = 12, 0.0005


@dataclass(frozen=True, slots=True)
class Box:
    """A closed range for each numeric feature. An infinite one also admits an absent value."""

    low: Floats
    high: Floats

    def holds(self, numbers: Floats) -> Mask:
        return _held(self.low, self.high, np.ascontiguousarray(numbers))

    def misses(self, numbers: Floats) -> Mask:
        return ~((numbers >= self.low) & (numbers <= self.high)) & self.bounded

    @property
    def bounded(self) -> Mask:
        return np.isfinite(self.low) | np.isfinite(self.high)

    def freed(self, features: Mask) -> "Box":
        return Box(np.where(features, -np.inf, self.low), np.where(features, np.inf, self.high))


@routine
def is_within(low: Floats, high: Floats, numbers: Floats) -> bool:
    for feature in range(len(numbers)):
        is_bounded = low[feature] > -np.inf or high[feature] < np.inf
        if is_bounded and not low[feature] <= numbers[feature] <= high[feature]:
            return False
    return True


@compiled
def _held(low: Floats, high: Floats, numbers: Floats) -> Mask:
    held = np.empty(len(numbers), np.bool_)
    for row in range(len(numbers)):
        held[row] = is_within(low, high, numbers[row])
    return held


class Find(NamedTuple):
    """A box whose rows may be an incident."""

    box: Box
    remote: bool
    """Whether one feature alone puts it far beyond the other rows, as nature seldom does."""


def least_rows(rows: int) -> int:
    """Fewer than these can't lift the default threshold much, or be told from chance."""
    return max(_LEAST_ROWS, int(_LEAST_SHARE * rows))
