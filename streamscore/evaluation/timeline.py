"""Alerts counted along the data's time line, or along its rows where it has no time."""

from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from streamscore.evaluation.backtest import Run

MOST_BINS = 120
NAMED_KEYS = 5
MINUTE, HOUR, DAY = 60, 3_600, 86_400
_ROUND_SECONDS = (
    *(unit * count for unit in (1, MINUTE) for count in (1, 2, 5, 10, 15, 30)),
    *(HOUR * count for count in (1, 2, 3, 6, 12)),
    *(DAY * count for count in (1, 2, 7, 14, 30, 90, 365)),
)

Axis = Literal["time", "elapsed", "row"]
"""Epoch seconds, seconds since the first row, or row numbers."""


class Series(msgspec.Struct, frozen=True):
    key: str | None
    """None for all the keys that have no series of their own."""
    alerts: list[int]


class Timeline(msgspec.Struct, frozen=True):
    axis: Axis
    start: float
    step: float
    events: list[int]
    series: list[Series]


def timeline_of(run: Run) -> Timeline:
    axis: Axis = "time" if run.scorer.bundle.events.time else "elapsed"
    if run.times is None:
        axis, places = "row", np.arange(float(len(run.scores)))
    else:
        places = run.times
    first, last = usual_span(places)
    step = round_step((last - first) / MOST_BINS, axis)
    start = first // step * step
    size = int((last - start) // step) + 1
    bins = ((np.nan_to_num(places, nan=first).clip(first, last) - start) // step).astype(np.intp)
    events = np.bincount(bins[run.scored], minlength=size).tolist()
    return Timeline(axis, start, step, events, _series(run, bins[run.scores.alert], size))


def usual_span(places: NDArray[np.float64]) -> tuple[float, float]:
    """From first to last, leaving out a stray time such as 1970, which would flatten the rest."""
    known = places[~np.isnan(places)]
    low, high = np.quantile(known, [0.01, 0.99], method="nearest")
    near = known[(known >= low - 3 * (high - low)) & (known <= high + 3 * (high - low))]
    return float(near.min()), float(near.max())


def round_step(at_least: float, axis: Axis) -> float:
    """
    >>> round_step(700, "time"), round_step(700, "row")
    (900, 1000.0)
    """
    if axis != "row" and at_least <= _ROUND_SECONDS[-1]:
        return next(step for step in _ROUND_SECONDS if step >= at_least)
    steps = (digit * 10**power for power in range(20) for digit in (1, 2, 5))
    return float(next(step for step in steps if step >= at_least))


def _series(run: Run, bins: NDArray[np.intp], size: int) -> list[Series]:
    routes = run.scores.route[run.scores.alert]
    counts = np.bincount(routes)
    leading = [route for route in np.argsort(-counts, kind="stable")[:NAMED_KEYS] if counts[route]]
    groups = [(run.scorer.bundle.names[route], routes == route) for route in leading]
    rest = ~np.isin(routes, leading)
    return [
        Series(key, np.bincount(bins[rows], minlength=size).tolist())
        for key, rows in [*groups, (None, rest)]
        if rows.any()
    ]
