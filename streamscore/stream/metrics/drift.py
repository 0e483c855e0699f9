"""Drift as gauges, for a bounded choice of keys and features."""

from collections.abc import Collection, Iterator

import numpy as np
from prometheus_client.core import Metric

from streamscore.bundle.bundle import Bundle
from streamscore.stream.drift.window import SHIFTED, UPENDED, Drift, Floats
from streamscore.stream.metrics.models import label
from streamscore.stream.metrics.names import Name

WORST_MODELS = 5
WORST_FEATURES = 3


class _Shown:
    """The named keys always show. The others show while they are among the worst."""

    def __init__(self, drift: Drift, bundle: Bundle, named_routes: Collection[int]) -> None:
        shown = np.isin(drift.routes, list(named_routes))
        shown[_largest(drift.largest_shift, WORST_MODELS)] = True
        shown[_largest(drift.alert_ratio, WORST_MODELS)] = True
        self._rows = {label(bundle, drift.routes[row]): row for row in np.flatnonzero(shown)}
        self._features = bundle.events.feature_names

    def by_model(self, name: Name, values: Floats) -> Metric:
        return name.by_label({model: values[row] for model, row in self._rows.items()})

    def by_feature(self, name: Name, values: Floats) -> Metric:
        return name.series(
            ((model, self._features[feature]), values[row, feature])
            for model, row in self._rows.items()
            for feature in _largest(abs(values[row]), WORST_FEATURES)
        )


def drift_families(
    drift: Drift, short: Drift, bundle: Bundle, named_routes: Collection[int]
) -> Iterator[Metric]:
    shown = _Shown(drift, bundle, named_routes)
    yield shown.by_model(Name.DRIFT_ALERT_RATIO, drift.alert_ratio)
    yield shown.by_model(Name.DRIFT_RANK_SHIFT, drift.rank_shift)
    yield shown.by_feature(Name.DRIFT_FEATURE_SHIFT, drift.feature_shift)
    yield shown.by_feature(Name.DRIFT_ABSENT_SHIFT, drift.absent_shift)

    shown = _Shown(short, bundle, named_routes)
    yield shown.by_model(Name.DRIFT_SHORT_RANK_SHIFT, short.rank_shift)
    yield shown.by_feature(Name.DRIFT_SHORT_FEATURE_SHIFT, short.feature_shift)

    shifted = np.union1d(
        drift.routes[drift.largest_shift > SHIFTED], short.routes[short.rank_shift > UPENDED]
    )
    yield Name.DRIFT_SHIFTED_MODELS.single(len(shifted))
    if drift.fallback_shift is not None:
        yield Name.DRIFT_FALLBACK_SHIFT.single(drift.fallback_shift)

    busiest = sorted(drift.silent, key=lambda route: -bundle.statistics.rows[route])
    silent = busiest[: len(named_routes) + WORST_MODELS]
    yield Name.DRIFT_SILENT_MODELS.single(len(drift.silent))
    yield Name.DRIFT_SILENCE_SECONDS.by_label(
        {label(bundle, route): drift.silent[route] for route in silent}
    )


def _largest(values: Floats, count: int) -> list[int]:
    return list(np.argsort(-values, kind="stable")[:count])
