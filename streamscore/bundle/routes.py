"""What becomes of an event, by its key.

Each key that the history knew well enough has a route: a model, a scale for its numbers, and a
rank curve. Route 0 takes every other key.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

UNKNOWN_ROUTE = 0
FALLBACK = "fallback"


class Routes(NamedTuple):
    """Arrays that are indexed by route, and the tables that they point into."""

    slots: NDArray[np.int32]
    """The model's place in the stack."""
    fallback: NDArray[np.bool_]
    """Whether that model is a pooled one."""
    centres: NDArray[np.float64]
    spreads: NDArray[np.float64]
    """A model sees (number - centre) / spread. These are 0 and 1 but for the small keys."""
    curve_numbers: NDArray[np.int32]
    curves: NDArray[np.float64]
    first_groups: NDArray[np.int32]
    """Route `r` has the set-aside groups from `first_groups[r]` up to `first_groups[r + 1]`."""
    group_lows: NDArray[np.float64]
    group_highs: NDArray[np.float64]
