"""Drift as gauges, for a bounded choice of keys and features."""

from collections.abc import Collection, Iterator

import numpy as np
from prometheus_client.core import Metric

from streamscore.bundle.bundle import Bundle
from streamscore.stream.drift.window import SHIFTED, Drift, Floats
from streamscore.stream.metrics.models import label
from streamscore.stream.metrics.names import Name

WORST_MODELS = 5
WORST_FEATURES = 3


def drift_families(drift: Drift, bundle: Bundle, named_routes: Collection[int]) -> Iterator[Metric]:
    """The named keys always show. The others show while they are among the worst."""
    largest_shift = drift.largest_shift
    shown = np.isin(drift.routes, list(named_routes))
    shown[_largest(largest_shift, WORST_MODELS)] = True
    shown[_largest(drift.alert_ratio, WORST_MODELS)] = True
    models = {label(bundle, drift.routes[row]): row for row in np.flatnonzero(shown)}

    def by_model(name: Name, values: Floats) -> Metric:
        return name.by_label({model: values[row] for model, row in models.items()})

    def by_feature(name: Name, values: Floats) -> Metric:
        features = bundle.events.feature_names
        return name.series(
            ((model, features[feature]), values[row, feature])
            for model, row in models.items()
            for feature in _largest(abs(values[row]), WORST_FEATURES)
        )

    yield by_model(Name.DRIFT_ALERT_RATIO, drift.alert_ratio)
    yield by_model(Name.DRIFT_RANK_SHIFT, drift.rank_shift)
    yield by_feature(Name.DRIFT_FEATURE_SHIFT, drift.feature_shift)
    yield by_feature(Name.DRIFT_ABSENT_SHIFT, drift.absent_shift)
    yield Name.DRIFT_SHIFTED_MODELS.single(int(np.count_nonzero(largest_shift > SHIFTED)))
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
