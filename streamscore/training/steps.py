"""How far a feature goes when it leaves its usual value.

A feature that moves in one event in 100 is often still in all of a small key's rows, or in all
that a model is fitted on. Its first move must not then pass for the rarest of events.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.model.rows import Rows
from streamscore.training.history import Places

Floats = NDArray[np.float64]

_SHORT_ROWS = 200
"""A move that so many rows lack adds at most 1.8 alerts in 1,000 events, on average."""
_AMPLE_ROWS = 1_000
"""In fewer, a move that was made at all is no rarer than the default threshold."""
_SELDOM = 0.05
_LENDERS = 8
_PROBED_ROWS, _PROBED_FEATURES = 20, 32
_HUGE = 1e150


class Sample(NamedTuple):
    """One route's rows in the history."""

    places: Places
    steps: Floats
    """For each feature, the size of a move. 0 where any move is unheard of."""


def samples_of(numbers: Floats, keys: Sequence[Places]) -> list[Sample]:
    """A short key's still features take their steps from other keys."""
    if not keys:
        return []
    moves = [_moves(numbers[places[: 2 * _AMPLE_ROWS]]) for places in keys]
    centres, steps, moving = np.stack(moves, axis=1)
    rows = np.array(list(map(len, keys)))
    doubtful = (rows < _SHORT_ROWS)[:, None] & (steps == 0)
    doubtful &= steps.any(axis=0) | (rows.sum() < _SHORT_ROWS)
    guesses = np.where(centres % 1 == 0, 1.0, 0.0)
    sizes = _sizes(np.where(moving > _SELDOM, steps, 0))
    for feature in np.flatnonzero(doubtful.any(axis=0)):
        (lenders,) = np.nonzero((steps[:, feature] > 0) & (moving[:, feature] <= _SELDOM))
        if len(lenders) > 1:
            guesses[:, feature] = _borrowed(steps[lenders, feature], sizes[lenders], sizes)
    return list(map(Sample, keys, np.where(doubtful, guesses, steps)))


def with_a_step(rows: Rows, steps: Floats) -> Rows:
    """These rows and, if a feature that can move is still in them, one in which it has moved."""
    highest = np.fmax.reduce(rows.numbers)
    still = (highest == np.fmin.reduce(rows.numbers)) & (steps > 0)
    if not still.any():
        return rows
    longer = rows.take(np.append(np.arange(len(rows.numbers)), 0))
    longer.numbers[-1, still] = (highest + steps)[still]
    return longer


def after_each_step(rows: Rows, steps: Floats) -> Rows:
    """Copies of a few rows of a short history, each with a move in a feature that seldom moves."""
    if len(rows.numbers) >= _AMPLE_ROWS:
        return rows.take(slice(0))
    centres, _, moving = _moves(rows.numbers)
    (seldom,) = np.nonzero((moving <= _SELDOM) & (steps > 0))
    seldom = seldom[:: len(seldom) // _PROBED_FEATURES + 1]
    originals = np.arange(min(_PROBED_ROWS, len(rows.numbers)))
    stepped, features = rows.take(np.tile(originals, len(seldom))), seldom.repeat(len(originals))
    stepped.numbers[np.arange(len(features)), features] = (centres + steps)[features]
    return stepped


def _moves(numbers: Floats) -> Floats:
    """Each feature's median, the median distance of other values from it, and their share."""
    features, present = np.arange(numbers.shape[1]), (~np.isnan(numbers)).sum(axis=0)
    ordered = np.sort(numbers.T.clip(-_HUGE, _HUGE), axis=1)
    centres = ordered[features, present // 2]
    distances = np.sort(np.abs(ordered - centres[:, None]), axis=1)
    moved = (distances > 0).sum(axis=1)
    steps = distances[features, present - np.maximum((moved + 1) // 2, 1)]
    return np.array([centres, np.nan_to_num(steps), moved / np.maximum(present, 1)])


def _sizes(steps: Floats) -> Floats:
    """How much further than in most keys a key's features move, as a mean logarithm."""
    moved = steps > 0
    logarithms = np.log(np.where(moved, steps, 1))
    usual = logarithms.sum(axis=0) / np.maximum(moved.sum(axis=0), 1)
    return np.asarray(((logarithms - usual) * moved).sum(axis=1) / np.maximum(moved.sum(axis=1), 1))


def _borrowed(lent: Floats, lender_sizes: Floats, sizes: Floats) -> Floats:
    """For each size, the second largest step of its nearest lenders: the largest may be wild."""
    order, count = np.argsort(lender_sizes), min(_LENDERS, len(lent))
    first = (np.searchsorted(lender_sizes[order], sizes) - count // 2).clip(0, len(lent) - count)
    return np.sort(lent[order][first[:, None] + np.arange(count)])[:, -2]
