"""Events as a model sees them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Codes = NDArray[np.int32]

UNSEEN = -1
"""The code of a categorical value that is not in the vocabulary."""
ABSENT = -2
"""The code of a categorical field that the event lacks."""


class Rows(NamedTuple):
    numbers: Reals
    """Rows by numeric features. NaN where absent."""
    categories: Codes
    """Rows by categorical features: a vocabulary code from 0, `UNSEEN` or `ABSENT`."""

    @classmethod
    def of_numbers(cls, numbers: Reals) -> "Rows":
        return cls(numbers, np.empty((len(numbers), 0), np.int32))

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_] | slice) -> "Rows":
        return Rows(self.numbers[rows], self.categories[rows])
