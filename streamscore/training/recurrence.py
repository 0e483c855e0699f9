"""What the times of a group's rows say about whether it is normal."""

import numpy as np

from streamscore.model.boxes import Floats, Mask
from streamscore.model.lumps import LARGEST_LUMP

_EPISODES, _EPISODE_LENGTH = 2, 0.1
"""An incident may strike so often, each time for this share of the history."""
_LEAST_SPAN = 0.4
_STRAY_ROWS, _STRAY_SHARE = 3, 0.0007
"""So many of a key's rows may fall within an incident's ranges at other times by chance."""
_LATELY = 0.99
_ORDERED = 0.1
"""Neighbouring rows of a shuffled history are less alike than this."""


def goes_on(members: Mask, times: Floats) -> bool:
    """Whether a group recurs, or is large and still there at the end: the new normal."""
    lately = (times[members] >= np.quantile(times, _LATELY)).sum() > _STRAY_ROWS
    return bool(lately and members.mean() > LARGEST_LUMP) or _recurs(members, times)


def recurs_in_order(members: Mask, factors: Floats) -> bool:
    """Row numbers stand in for times, unless the rows were shuffled: then every group recurs."""
    high = factors > np.median(factors)
    likeness = (high[1:] == high[:-1]).mean() - high.mean() ** 2 - (~high).mean() ** 2
    ordered = 2 * likeness > max(_ORDERED, 3 / np.sqrt(len(high)))
    return bool(ordered) and _recurs(members, np.arange(len(members), dtype=np.float64))


def _recurs(members: Mask, times: Floats) -> bool:
    """Whether a group also came outside its two busiest episodes, and over much of the history."""
    rest = np.sort(np.searchsorted(np.sort(times), times[members])) / len(times)
    strays = max(_STRAY_ROWS, min(len(rest) / 4, _STRAY_SHARE * len(times)))
    marks = []
    for _ in range(_EPISODES):
        if len(rest) < strays:
            return False
        ends = np.searchsorted(rest, rest + _EPISODE_LENGTH)
        first = int(np.argmax(ends - np.arange(len(rest))))
        marks.append(np.median(rest[first : ends[first]]))
        rest = np.delete(rest, slice(first, ends[first]))
    if len(rest) < strays:
        return False
    return bool(np.ptp([*marks, *np.quantile(rest, [0.1, 0.9])]) > _LEAST_SPAN)
