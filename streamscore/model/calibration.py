"""From outlier factor to rank: the share of held-out history that scored lower.

A curve is two rows of knots: rising outlier factors, and the chance that a normal event reaches
each. The knots follow the history up to its highest score, then a modelled tail.
"""

import numpy as np
from numpy.typing import NDArray

from streamscore.model.compiled import compiled

_BODY_KNOTS, _TOP_KNOTS, _MODELLED_KNOTS = 23, 64, 40
_LAST_CHANCE = 1e-12
_SLOPE_ROWS = 12
"""How many of the highest scores set the tail's slope."""
_JUMP = 3
"""A steeper estimate is a jump between two kinds of event, and says little of what follows."""
_NEAR_CHANCE, _MOST_NEAR_SLOPE = 8e-4, 1.0
"""Down to the default threshold the slope is bounded, or a wild history would hide any outlier."""
_LEAST_NEAR_SLOPE, _LEAST_FAR_SLOPE = 0.05, 0.25
"""Far out the tail is heavy whatever the history shows, since one event there pages someone."""
_SMOOTHED_ROWS, _GUIDING_ROWS, _LEAST_ROWS_TO_SMOOTH = 40, 300, 5_000
_CHANCE_TIES = 4
_TIE_MARGIN = 1 + 1e-4
"""Rounding must not lift a repeat of a common event above all of its ties."""


def fit_curve(held_out: NDArray[np.float64], plausible: float = 0.0) -> NDArray[np.float64]:
    """The curve of a key whose unseen rows got these outlier factors.

    Factors up to `plausible` rank no higher than the highest of them.

    >>> curve = fit_curve(np.arange(1.0, 1000.0))
    >>> round(rank_on(curve, 900.0), 3)
    0.9
    """
    ordered = np.sort(np.maximum(held_out, np.finfo(np.float32).tiny)) * _TIE_MARGIN
    observed = _observed_knots(_smoothed(ordered))
    return np.hstack([[[0.0], [1.0]], observed, _modelled_knots(ordered, plausible)])


def _smoothed(ordered: NDArray[np.float64]) -> NDArray[np.float64]:
    """Move the highest scores, within their sampling error, to the trend of some hundreds.

    That halves the keys whose rate misses by chance. The top four, and discrete scores, stay.
    """
    falling = ordered[::-1].copy()
    _, ties = np.unique(falling[:_GUIDING_ROWS], return_counts=True)
    if len(ordered) < _LEAST_ROWS_TO_SMOOTH or ties.max() > _CHANCE_TIES:
        return ordered
    guides, moved = np.arange(4, _GUIDING_ROWS), np.arange(5, _SMOOTHED_ROWS)
    trend = np.polyfit(np.log(guides), np.log(falling[guides - 1]), 2, w=guides**-0.25)
    error = np.rint(1.3 * np.sqrt(moved)).astype(np.intp)
    bounds = falling[moved - 1 + error], falling[moved - 1 - error]
    falling[moved - 1] = np.exp(np.polyval(trend, np.log(moved))).clip(*bounds)
    return np.sort(falling)


def _observed_knots(ordered: NDArray[np.float64]) -> NDArray[np.float64]:
    rows = len(ordered)
    quarter = max(rows / 4, 1)
    body = np.linspace(rows, quarter, _BODY_KNOTS, endpoint=False)
    reaching = np.rint([*body, *np.geomspace(quarter, 1, _TOP_KNOTS)]).astype(np.intp)
    factors = ordered[rows - reaching]
    # Of equal knots, the first counts all the ties as reaching it and the others count none.
    first = np.diff(factors, prepend=0) > 0
    lower = np.where(
        first, ordered.searchsorted(factors, "left"), ordered.searchsorted(factors, "right") - 1
    )
    return np.array([factors, (rows - lower) / (rows + 1)])


def _modelled_knots(ordered: NDArray[np.float64], plausible: float) -> NDArray[np.float64]:
    """A Pareto tail, widened by the doubt about its slope (the predictive Lomax law)."""
    top = np.log(ordered[-min(_SLOPE_ROWS, len(ordered) // 2) - 1 :])
    # In a Pareto tail, each gap times the rows above it is an estimate of the slope.
    slopes = np.diff(top) * np.arange(len(top) - 1, 0, -1)
    start = 1 / (len(ordered) + 1)
    chances = start * (_LAST_CHANCE / start) ** (np.linspace(0, 1, _MODELLED_KNOTS) ** 1.5)
    # How far a tail whose slope seemed to be 1 goes before events are so many times rarer.
    rarities = start / np.append(chances, min(start, _NEAR_CHANCE))
    reach = len(top) * (rarities ** (1 / len(top)) - 1)
    reach, near_end = reach[:-1], max(reach[-1], 1e-9)
    near = np.minimum(reach, near_end)
    near_slope = max(slopes.clip(max=_JUMP).mean(), _LEAST_NEAR_SLOPE)
    logarithms = top[-1] + min(near_slope, _MOST_NEAR_SLOPE) * near
    if plausible:
        logarithms = np.maximum(logarithms, np.log(plausible) + _LEAST_NEAR_SLOPE * near)
    logarithms += max(slopes.mean(), _LEAST_FAR_SLOPE) * (reach - near)
    factors = np.exp(np.minimum(logarithms, 700))
    return np.array([np.maximum(factors, ordered[-1]), chances])


@compiled
def rank_on(curve: NDArray[np.float64], factor: float) -> float:
    low, high = 0, curve.shape[1] - 1
    if factor > curve[0, high]:
        # So slow a fall that a float64 still tells the larger of two gross outliers.
        return float(1 - curve[1, high] / (1 + np.log(factor / curve[0, high])))
    while high - low > 1:
        middle = (low + high) // 2
        if curve[0, middle] < factor:
            low = middle
        else:
            high = middle
    along = (factor - curve[0, low]) / (curve[0, high] - curve[0, low])
    return float(1 - (curve[1, low] + along * (curve[1, high] - curve[1, low])))


@compiled
def ranks_on(curve: NDArray[np.float64], factors: NDArray[np.float64]) -> NDArray[np.float64]:
    ranks = np.empty(len(factors))
    for row in range(len(factors)):
        ranks[row] = rank_on(curve, factors[row])
    return ranks
