"""The fallback: models that keys without one of their own share."""

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np
from numpy.typing import NDArray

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

OWN_CURVE_ROWS = 50
"""Small keys with fewer rows than this share one rank curve."""
_CONTRIBUTING_KEYS, _STEPPED_ROWS = 100, 50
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
        self._varied = np.any([_varies(history.numbers[places]) for places in largest], axis=0)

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
        if len(places) >= OWN_CURVE_ROWS:
            held_out[-1] = self._after_a_step(rows, scales[-1]).max(initial=held_out[-1])
        return Learned(
            self._models[-1], places, factors, clusters, held_out, len(places), scales[-1]
        )

    def _after_a_step(self, rows: Rows, scale: tuple[Floats, Floats]) -> Floats:
        """The outlier factors of some rows with one more in a count that never moved.

        So few rows can't show that a step is rare, if other keys take it.
        """
        (still,) = np.nonzero(self._varied & ~_varies(rows.numbers) & (scale[0] % 1 == 0))
        stepped = rows.take(np.tile(np.arange(_STEPPED_ROWS), len(still)))
        stepped.numbers[np.arange(len(stepped.numbers)), still.repeat(_STEPPED_ROWS)] += 1
        return score(self._stack, _rescaled(stepped, *scale), FOLDS)[0]


def _varies(numbers: Floats) -> NDArray[np.bool_]:
    return np.asarray(np.fmax.reduce(numbers) > np.fmin.reduce(numbers))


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
