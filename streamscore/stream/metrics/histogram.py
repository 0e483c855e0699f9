"""A Prometheus histogram that takes whole arrays."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from prometheus_client.core import HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from streamscore.model.compiled import compiled
from streamscore.stream.metrics.names import Name


class Histogram:
    def __init__(self, name: Name, bounds: Sequence[float]) -> None:
        self._name = name
        self._bounds = [*bounds, np.inf]
        self._bounds_array = np.array(self._bounds)
        self._counts = np.zeros(len(self._bounds), np.int64)
        self._sum = 0.0
        self.observe_all(np.empty(0))  # Loads the compiled code before the first event.

    def observe(self, value: float, times: int = 1) -> None:
        self._counts[bisect_left(self._bounds, value)] += times
        self._sum += value * times

    def observe_all(self, values: NDArray[np.float64]) -> None:
        """NaN, the score of a refused event, is left out."""
        self._sum += _count(values, self._bounds_array, self._counts)

    def family(self) -> Metric:
        bounds = map(floatToGoString, self._bounds)
        buckets = list(zip(bounds, self._counts.cumsum().tolist(), strict=True))
        return HistogramMetricFamily(self._name.exported, self._name.meaning, buckets, self._sum)


@compiled
def _count(
    values: NDArray[np.float64], bounds: NDArray[np.float64], counts: NDArray[np.int64]
) -> float:
    """Return the sum. A pass for each bound has no branch, so it beats a search for each value."""
    counted = 0
    for bucket in range(len(bounds)):
        bound, at_most = bounds[bucket], 0
        for row in range(len(values)):
            at_most += values[row] <= bound
        counts[bucket] += at_most - counted
        counted = at_most
    total = 0.0
    for value in values:
        if value >= 0:
            total += value
    return total
