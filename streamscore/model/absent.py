"""The rule for absent numbers: an event is judged by the best completion that can be found.

The first guess comes from the most similar of a few training rows, the donors. Later guesses come
from the network's own reconstruction. An absent feature adds no error of its own.
"""

import math

import numpy as np
from numpy.typing import NDArray

from streamscore.model.compiled import compiled, routine
from streamscore.model.matrix import Matrix, row_of
from streamscore.model.simd import LANES, Pointer, load, multiply_add, spread, store

DONORS = 32
GUESSES = 3


@compiled
def choose_donors(candidates: NDArray[np.float32], donors: NDArray[np.float32]) -> None:
    """Fill `donors`, features by `DONORS`, with the first candidate and then the farthest ones."""
    gaps = np.full(len(candidates), np.inf)
    chosen = 0
    for donor in range(DONORS):
        for feature in range(len(donors)):
            donors[feature, donor] = candidates[chosen, feature]
        for row in range(len(candidates)):
            gap = 0.0
            for feature in range(len(donors)):
                gap += (candidates[row, feature] - donors[feature, donor]) ** 2
            gaps[row] = min(gaps[row], gap)
        for row in range(len(candidates)):
            if gaps[row] > gaps[chosen]:
                chosen = row


@routine
def borrow(inputs: Pointer, present: Pointer, features: int, donors: Matrix, gaps: Pointer) -> None:
    """Copy the absent inputs from the donor that is nearest in the present ones."""
    for first in range(0, DONORS, LANES):
        squares = spread(0.0)
        for feature in range(features):
            gap = (load(row_of(donors, feature) + first) - inputs[feature]) * present[feature]
            squares = multiply_add(gap, gap, squares)
        store(gaps + first, squares)
    nearest, least = 0, math.inf
    for donor in range(DONORS):
        if gaps[donor] < least:
            nearest, least = donor, gaps[donor]
    for feature in range(features):
        if not present[feature]:
            inputs[feature] = row_of(donors, feature)[nearest]
