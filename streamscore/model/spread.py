"""Where a key's values lie and how widely, whatever a few outliers do."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_CLIPPED_SHARE = 0.05
_HUGE = 1e150
"""Its square is still a float64."""


def centre_and_spread(numbers: Floats, least: Floats) -> tuple[Floats, Floats]:
    """Each column's median and winsorised deviation, which is at least `least` and above 0.

    >>> centre_and_spread(np.array([[7.0, np.nan], [7.0, np.nan], [8.0, np.nan]]), np.array([2, 0]))
    (array([7., 0.]), array([2., 1.]))
    """
    ordered = np.sort(np.clip(numbers.T, -_HUGE, _HUGE), axis=1)
    present = ~np.isnan(ordered)
    count = np.maximum(present.sum(axis=1, keepdims=True), 1)
    cut = (count * _CLIPPED_SHARE).astype(np.intp)
    ends = np.hstack([cut, count // 2, count - 1 - cut])
    low, centre, high = np.split(np.nan_to_num(np.take_along_axis(ordered, ends, 1)), 3, axis=1)

    def deviation(values: Floats) -> Floats:
        return np.asarray(np.sqrt(((values - centre) ** 2 / count).sum(axis=1, where=present)))

    spread = np.maximum(deviation(np.clip(ordered, low, high)), least)
    unmoved = np.where(centre[:, 0] == 0, 1, np.abs(centre[:, 0]) / 100)
    return centre[:, 0], np.where(spread > 0, spread, unmoved)


def grain(numbers: Floats) -> Floats:
    """The smallest gap between each column's values, or 0 if they are all the same."""
    gaps = np.diff(np.sort(np.clip(numbers.T, -_HUGE, _HUGE), axis=1), axis=1)
    smallest = gaps.min(axis=1, where=gaps > 0, initial=np.inf)
    return np.where(np.isfinite(smallest), smallest, 0)
