"""The fallback: models that keys without one of their own share."""

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np

from streamscore.model.rows import Rows
from streamscore.model.spread import centre_and_spread
from streamscore.model.stack import Model, ModelStack
from streamscore.training.history import Places
from streamscore.training.learning import (
    FOLDS,
    Floats,
    Learned,
    Learner,
    cross_fitted,
    outside,
    score,
)
from streamscore.training.reservoir import fair_cap

_CONTRIBUTING_KEYS = 100
_UNKNOWN_ROWS = 20_000
_TELLING_ROWS = 500


class SmallKeyPool:
    """One model for the shape of small keys' events, each brought to a common centre and spread.

    A key can't spare rows for calibration, so both its scale and the model are cross-fitted.
    """

    def __init__(
        self, learner: Learner, history: Rows, keys: Sequence[Places], threads: Executor
    ) -> None:
        self._history = history
        largest = sorted(keys, key=len, reverse=True)[:_CONTRIBUTING_KEYS]
        cap = fair_cap(np.array(list(map(len, largest))), learner.settings.sample_size)
        givers = [(places, _scales(history.numbers[places])) for places in largest]

        def fitted(fold: int) -> Model:
            parts = [
                _rescaled(history.take(places[outside(fold, len(places))[:cap]]), *scales[fold])
                for places, scales in givers
            ]
            return learner.fitted(_joined(parts))

        # There is no fold numbered FOLDS, so the last model sees every row.
        self._models = list(threads.map(fitted, range(FOLDS + 1)))
        self._stack = ModelStack.of(self._models)

    def learn(self, places: Places) -> Learned:
        rows = self._history.take(places)
        scales = _scales(rows.numbers)
        *by_fold, (factors, clusters) = (
            score(self._stack, _rescaled(rows, *scale), fold) for fold, scale in enumerate(scales)
        )
        held_out = cross_fitted(factors, [factors for factors, _ in by_fold])
        return Learned(
            self._models[-1], places, factors, clusters, held_out, len(places), scales[-1]
        )


def _scales(numbers: Floats) -> list[tuple[Floats, Floats]]:
    """A key's centre and spread without each fold, and last with all rows."""
    whole = centre_and_spread(numbers)
    partial = (centre_and_spread(numbers[outside(fold, len(numbers))]) for fold in range(FOLDS))
    # A column that one row alone keeps from being constant must not make that row look gross.
    return [*((centre, np.maximum(spread, whole[1] / 2)) for centre, spread in partial), whole]


def _rescaled(rows: Rows, centre: Floats, spread: Floats) -> Rows:
    with np.errstate(over="ignore"):
        return Rows((rows.numbers - centre) / spread, rows.categories)


def like_unknown_keys(rare: Sequence[Places], others: Sequence[Places], seed: int) -> Places:
    """Rows that stand for the events of keys yet to come, in random order.

    The keys that the history hardly saw are the best guide, so if they have enough rows they make
    up half. The rest comes from every other key alike.
    """
    rare_rows = sum(map(len, rare))
    total = min(rare_rows, _UNKNOWN_ROWS) if rare_rows >= _TELLING_ROWS else _UNKNOWN_ROWS
    parts = [*_fair_shares(rare, _UNKNOWN_ROWS), *_fair_shares(others, total)]
    return np.random.default_rng(seed).permutation(np.concatenate(parts))


def _fair_shares(keys: Sequence[Places], total: int) -> list[Places]:
    cap = fair_cap(np.array(list(map(len, keys)), np.int64), total)
    return [places[:cap] for places in keys]


def _joined(parts: Sequence[Rows]) -> Rows:
    return Rows(
        np.concatenate([part.numbers for part in parts]),
        np.concatenate([part.categories for part in parts]),
    )
