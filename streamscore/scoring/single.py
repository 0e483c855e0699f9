"""Scoring one event in one compiled call, with the same numbers as a batch gives."""

from collections.abc import Sequence

import numpy as np

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.routes import UNKNOWN_ROUTE
from streamscore.events.batch import Key
from streamscore.model.calibration import rank_on
from streamscore.model.compiled import compiled
from streamscore.model.kernel import score_event
from streamscore.model.layout import Words
from streamscore.model.rows import UNSEEN
from streamscore.scoring.routing import Router
from streamscore.scoring.verdicts import Floats, Numbers

_NO_CODES = np.empty(0, np.int32)


class EventScorer:
    def __init__(self, bundle: Bundle) -> None:
        self._words, self._routes = bundle.models.words, bundle.routes
        self._router = Router(bundle)
        self._unknown = self._model_of(UNKNOWN_ROUTE)
        self._known: dict[Key, tuple[int, Floats]] = {}

    def score(
        self, key: Key, numbers: Sequence[float], categories: Sequence[str | None]
    ) -> tuple[float, float]:
        """The outlier factor and the rank."""
        slot, table = self._known.get(key) or self._meet(key)
        codes = self._codes(categories) if categories else _NO_CODES
        return _score(self._words, slot, table, np.array(numbers, float), codes)

    def _meet(self, key: Key) -> tuple[int, Floats]:
        if (route := self._router.routes_by_key.get(key)) is None:
            return self._unknown
        return self._known.setdefault(key, self._model_of(route))

    def _model_of(self, route: int) -> tuple[int, Floats]:
        """A slot, and its scale and curve side by side: each array passed has a cost."""
        routes = self._routes
        scale = [routes.centres[route], routes.spreads[route]]
        curve = routes.curves[routes.curve_numbers[route]]
        return int(routes.slots[route]), np.hstack([scale, curve])

    def _codes(self, categories: Sequence[str | None]) -> Numbers:
        pairs = zip(self._router.codes_by_value, categories, strict=True)
        return np.array([codes.get(value, UNSEEN) for codes, value in pairs], np.int32)


@compiled
def _score(
    words: Words, slot: int, table: Floats, numbers: Floats, codes: Numbers
) -> tuple[float, float]:
    for feature in range(len(numbers)):
        numbers[feature] = (numbers[feature] - table[0, feature]) / table[1, feature]
    factor, _ = score_event(words, numbers, codes, slot)
    return factor, rank_on(table[:, len(numbers) :], factor)
