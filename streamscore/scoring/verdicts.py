"""The compiled steps before and after the networks: a key's scale, then its rank and groups."""

import numpy as np
from numpy.typing import NDArray

from streamscore.model.boxes import is_within
from streamscore.model.calibration import rank_on
from streamscore.model.compiled import compiled

Floats = NDArray[np.float64]
Numbers = NDArray[np.int32]


@compiled
def on_pool_scale(numbers: Floats, routes: Numbers, centres: Floats, spreads: Floats) -> Floats:
    scaled = np.empty(numbers.shape)
    for row, route in enumerate(routes):
        for feature in range(numbers.shape[1]):
            offset = numbers[row, feature] - centres[route, feature]
            scaled[row, feature] = offset / spreads[route, feature]
    return scaled


@compiled
def ranks_of(factors: Floats, routes: Numbers, curve_numbers: Numbers, curves: Floats) -> Floats:
    ranks = np.empty(len(factors))
    for row, route in enumerate(routes):
        ranks[row] = rank_on(curves[curve_numbers[route]], factors[row])
    return ranks


@compiled
def groups_of(
    numbers: Floats, routes: Numbers, first_groups: Numbers, lows: Floats, highs: Floats
) -> Numbers:
    """For each row, 1 + the number of the set-aside group that it falls in, or 0."""
    groups = np.zeros(len(routes), np.int32)
    for row, route in enumerate(routes):
        for group in range(first_groups[route], first_groups[route + 1]):
            if is_within(lows[group], highs[group], numbers[row]):
                groups[row] = group + 1
                break
    return groups
