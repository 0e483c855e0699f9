"""What the times of a group's rows say about whether it is normal."""

import numpy as np

from streamscore.model.boxes import Floats, Mask
from streamscore.model.bursts import PERIODS, periods_of
from streamscore.model.lumps import LARGEST_SHARE

_SCATTERED_PERIODS = 6
_ORDERED = 0.1
"""Neighbouring rows of a shuffled history are less alike than this."""


def goes_on(members: Mask, times: Floats) -> bool:
    """Whether a group recurs, or is large and still there at the end: the new normal."""
    lately = (times[members] > np.quantile(times, 0.95)).sum() > 0.02 * members.sum()
    return bool(lately and members.mean() > LARGEST_SHARE) or _recurs(members, times)


def recurs_in_order(members: Mask, factors: Floats) -> bool:
    """Row numbers stand in for times, unless the rows were shuffled: then every group recurs."""
    high = factors > np.median(factors)
    likeness = (high[1:] == high[:-1]).mean() - high.mean() ** 2 - (~high).mean() ** 2
    ordered = 2 * likeness > max(_ORDERED, 3 / np.sqrt(len(high)))
    return bool(ordered) and _recurs(members, np.arange(len(members), dtype=np.float64))


def _recurs(members: Mask, times: Floats) -> bool:
    """Whether a group came in every third of the history, or often over more than half of it."""
    count = members.sum()
    thirds = np.searchsorted(np.quantile(times, [1 / 3, 2 / 3]), times[members])
    if np.bincount(thirds, minlength=3).min() >= max(count / 10, 1):
        return True
    (visited,) = np.nonzero(np.bincount(periods_of(times)[members]) > count / 50)
    return len(visited) >= _SCATTERED_PERIODS and bool(np.ptp(visited) > PERIODS / 2)
