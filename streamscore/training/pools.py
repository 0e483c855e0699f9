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
from streamscore.training.steps import Sample, after_each_step

OWN_CURVE_ROWS = 50
"""Small keys with fewer rows than this share one rank curve."""
_CONTRIBUTING_KEYS = 100
_SPREAD_OF_A_STEP = 0.7
"""The least spread, for a feature that so seldom moves that its deviation is 0."""
_UNKNOWN_ROWS = 20_000
_TELLING_ROWS = 500


class SmallKeyPool:
    """One model for the shape of small keys' events, each brought to a common centre and spread.

    A key can't spare rows for calibration, so both its scale and the model are cross-fitted.
    """

    def __init__(
        self, learner: Learner, history: Rows, keys: Sequence[Sample], threads: Executor
    ) -> None:
        self._history = history
        largest = sorted(keys, key=lambda key: -len(key.places))[:_CONTRIBUTING_KEYS]
        cap = fair_cap(np.array([len(key.places) for key in largest]), learner.settings.sample_size)
        givers = [(places, _scales(history.numbers[places], steps)) for places, steps in largest]
        pooled_steps = np.any([key.steps for key in keys], axis=0) / _SPREAD_OF_A_STEP

        def fitted(fold: int) -> Model:
            parts = [
                _rescaled(history.take(places[outside(fold, len(places))[:cap]]), *scales[fold])
                for places, scales in givers
            ]
            return learner.fitted(_joined(parts), pooled_steps)

        # There is no fold numbered FOLDS, so the last model sees every row.
        self._models = list(threads.map(fitted, range(FOLDS + 1)))
        self._stack = ModelStack.of(self._models)

    def learn(self, key: Sample) -> Learned:
        rows = self._history.take(key.places)
        scales = _scales(rows.numbers, key.steps)
        *by_fold, (factors, clusters) = (
            score(self._stack, _rescaled(rows, *scale), fold) for fold, scale in enumerate(scales)
        )
        held_out = cross_fitted(factors, [factors for factors, _ in by_fold])
        stepped = _rescaled(after_each_step(rows, key.steps), *scales[-1])
        plausible = score(self._stack, stepped, FOLDS)[0].max(initial=0)
        model, count = self._models[-1], len(factors)
        return Learned(model, key.places, factors, clusters, held_out, plausible, count, scales[-1])


def _scales(numbers: Floats, steps: Floats) -> list[tuple[Floats, Floats]]:
    """A key's centre and spread without each fold, and last with all rows."""
    least = _SPREAD_OF_A_STEP * steps
    return [
        centre_and_spread(numbers[outside(fold, len(numbers))], least) for fold in range(FOLDS + 1)
    ]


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
