"""Bursts: the most extreme values of a feature, if nearly all of them came in a short time.

Time is evidence that shape can't give, so a burst may be wide, or one step of a flag.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from streamscore.model.boxes import Box, Find, Floats, least_rows

Periods = NDArray[np.intp]

_PERIODS = 20
_LARGEST_BURST = 0.1
_BUSY_PERIODS, _MOST_BUSY_SHARE = 3, 0.35
_STRAY_COST = 3
"""A row from another time cancels this many from the burst's."""
_TRIAL_SIZES = 24
_MARGIN = 0.1
_HUGE = 1e300


def _periods_of(times: Floats) -> Periods:
    """Each row's number among `_PERIODS` spans of time that hold about equally many rows."""
    return np.searchsorted(np.quantile(times, np.arange(1, _PERIODS) / _PERIODS), times)


def find_bursts(numbers: Floats, times: Floats) -> Iterator[Find]:
    """At most one for each end of each feature, the largest first. They may share rows."""
    periods = _periods_of(times)
    shares = np.bincount(periods, minlength=_PERIODS) / len(periods)
    bursts = []
    for feature, column in enumerate(numbers.T):
        present = np.isfinite(column)
        values, their_periods = column[present].clip(-_HUGE, _HUGE), periods[present]
        for sign in (1, -1):
            if len(burst := _highest_in_a_burst(sign * values, their_periods, shares)):
                low, high, remote = _range_of(burst, sign * values)
                ends = np.full((2, numbers.shape[1]), [[-np.inf], [np.inf]])
                ends[:, feature] = sorted([sign * low, sign * high])
                bursts.append((len(burst), Find(Box(*ends), remote)))
    for _, find in sorted(bursts, key=lambda each: -each[0]):
        yield find


def _highest_in_a_burst(values: Floats, periods: Periods, shares: Floats) -> Floats:
    """Those values, falling, or none."""
    least, most = least_rows(len(values)), int(_LARGEST_BURST * len(values))
    if most < least:
        return values[:0]
    # The rows past the largest burst show whether it ends, or is only the top of a trend.
    reach = most * 3 // 2
    (tail,) = np.nonzero(values > np.partition(values, -reach - 1)[-reach - 1])
    tail = tail[np.argsort(-values[tail])]
    if len(tail) < least:
        return values[:0]
    falling, busy = values[tail], _busy_periods(periods[tail], least)
    is_busy = np.isin(periods[tail], busy)
    evidence = np.cumsum(np.where(is_busy, 1, -_STRAY_COST))
    evidence[:-1][falling[1:] == falling[:-1]] = 0  # No range can part equal values.
    size = int(evidence.argmax()) + 1
    if evidence.max() < least or size > most or shares[busy].sum() > _MOST_BUSY_SHARE:
        return values[:0]
    return falling[:size][is_busy[:size]]


def _busy_periods(periods: Periods, least: int) -> Periods:
    """The few periods that best account for some number of the first rows."""
    sizes = np.geomspace(least, len(periods), _TRIAL_SIZES).round()
    cells = np.searchsorted(sizes, np.arange(len(periods)), "right") * _PERIODS + periods
    counts = np.bincount(cells, minlength=_TRIAL_SIZES * _PERIODS).reshape(-1, _PERIODS).cumsum(0)
    busy = np.sort(counts, axis=1)[:, -_BUSY_PERIODS:].sum(axis=1)
    best = counts[np.argmax(busy - _STRAY_COST * (sizes - busy))]
    return np.argsort(best, kind="stable")[-_BUSY_PERIODS:]


def _range_of(burst: Floats, values: Floats) -> tuple[float, float, bool]:
    """With a margin, and whether most of it lies twice as far out as the lower values end."""
    low, high, centre = burst[-1], burst[0], np.median(values)
    below = values[values < low].max()
    margin = _MARGIN * max(high - low, low - centre)
    remote = bool(np.median(burst) - below >= below - centre)
    return max(low - margin, (low + below) / 2), high + margin, remote
