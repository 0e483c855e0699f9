"""Fields that stop arriving, as when a producer renames a field."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.routes import FALLBACK, UNKNOWN_ROUTE
from streamscore.events.batch import Batch
from streamscore.model.compiled import compiled
from streamscore.model.rows import ABSENT
from streamscore.scoring.scores import BatchScores

USUALLY_PRESENT = 0.05
"""The largest absent share in a key's history at which a feature counts as usually present."""

# Each absence raises the suspicion of a key's feature by 1 and each presence lowers it (a CUSUM),
# so 20 absences in a row give the alarm, and in time so does any absent share above 20%.
ALARM = 20
RELIEF = 0.25


class Vanished(NamedTuple):
    field: str
    model: str


class Absences:
    """Watches the features, key by key."""

    def __init__(self, bundle: Bundle) -> None:
        self._features = bundle.events.feature_names
        self._models = [FALLBACK, *bundle.names[1:]]
        self._watched = bundle.statistics.absent_share <= USUALLY_PRESENT
        self._suspicion = np.zeros(self._watched.shape, np.float32)
        self._totals = np.zeros(len(self._features), np.int64)
        self._alarmed_route = np.zeros(len(self._features), np.int64)

    def add(self, scores: BatchScores) -> list[Vanished]:
        """Count a batch's absences, and name the features that have vanished from it."""
        alarms = _count(
            self._totals,
            self._suspicion,
            self._alarmed_route,
            self._watched,
            scores.route,
            scores.rank,
            scores.rows.numbers,
            scores.rows.categories,
        )
        if not alarms:
            return []
        routes = zip(self._features, self._alarmed_route.tolist(), strict=True)
        return [Vanished(feature, self._models[route]) for feature, route in routes if route >= 0]

    def carry_on_from(self, previous: "Absences") -> None:
        before = previous.totals()
        self._totals += [before.get(feature, 0) for feature in self._features]

    def totals(self) -> dict[str, int]:
        return dict(zip(self._features, self._totals.tolist(), strict=True))


class KeyAbsences:
    """Watches the key fields that history always had. Without one, an event has no known key."""

    def __init__(self, bundle: Bundle) -> None:
        self._fields = bundle.events.key_fields
        self._suspicion = {
            part: 0.0
            for part in range(len(self._fields))
            if all(key is None or key[part] is not None for key in bundle.keys)
        }

    def add(self, batch: Batch, scores: BatchScores) -> list[Vanished]:
        unknown = np.flatnonzero(scores.route == UNKNOWN_ROUTE)
        if not len(unknown) and not any(self._suspicion.values()):
            return []
        codes = batch.keys.codes[unknown[~np.isnan(scores.rank[unknown])]]
        events = np.bincount(codes, minlength=len(batch.keys.values))
        keys = {batch.keys.values[code]: events[code] for code in np.flatnonzero(events).tolist()}
        vanished = []
        for part, level in self._suspicion.items():
            absent = sum(count for key, count in keys.items() if key[part] is None)
            level += absent - RELIEF * (len(batch) - absent)
            self._suspicion[part] = min(max(level, 0), ALARM)
            if level >= ALARM:
                vanished.append(Vanished(self._fields[part], FALLBACK))
        return vanished


@compiled
def _count(
    totals: NDArray[np.int64],
    suspicion: NDArray[np.float32],
    alarmed_route: NDArray[np.int64],
    watched: NDArray[np.bool_],
    routes: NDArray[np.int32],
    ranks: NDArray[np.float64],
    numbers: NDArray[np.float64],
    categories: NDArray[np.int32],
) -> bool:
    alarms = False
    for feature in range(len(totals)):
        alarmed_route[feature] = -1
    numeric = numbers.shape[1]
    for row in range(len(routes)):
        if math.isnan(ranks[row]):
            continue
        route = routes[row]
        for feature in range(len(totals)):
            if feature < numeric:
                absent = math.isnan(numbers[row, feature])
            else:
                absent = categories[row, feature - numeric] == ABSENT
            level = suspicion[route, feature]
            if absent:
                totals[feature] += 1
                suspicion[route, feature] = min(level + watched[route, feature], ALARM)
                if level + 1 >= ALARM:
                    alarmed_route[feature], alarms = route, True
            elif level > 0:
                suspicion[route, feature] = max(level - RELIEF, 0)
    return alarms
