"""Events and alerts by model, under a bounded number of labels."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from prometheus_client.core import Metric

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.routes import FALLBACK, UNKNOWN_ROUTE
from streamscore.model.compiled import compiled
from streamscore.scoring.scorer import Scorer
from streamscore.scoring.scores import Scores
from streamscore.stream.metrics.names import Name

OTHER = "(other)"
LONGEST_LABEL = 120
_COLUMNS = (Name.EVENTS_TOTAL, Name.ALERTS_TOTAL, Name.EXPECTED_ALERTS_TOTAL)


def label(bundle: Bundle, route: int) -> str:
    return FALLBACK if route == UNKNOWN_ROUTE else bundle.names[route][:LONGEST_LABEL]


class ModelCounts:
    """The models with most history and the fallback go by name; the rest are summed as one."""

    def __init__(self, scorer: Scorer, max_models: int) -> None:
        bundle = scorer.bundle
        own = np.flatnonzero(bundle.own_model)
        busiest = own[np.argsort(-bundle.statistics.rows[own], kind="stable")[:max_models]]
        self.named_routes: list[int] = [UNKNOWN_ROUTE, *busiest.tolist()]

        labels = np.where(bundle.own_model, OTHER, FALLBACK).astype(object)
        labels[busiest] = [label(bundle, route) for route in busiest]
        self._labels, self._positions = np.unique(labels, return_inverse=True)
        self._expected_rates = scorer.expected_alert_rates
        self._totals = np.zeros((len(self._labels), len(_COLUMNS)))

    def add(self, scores: Scores) -> None:
        _count(
            self._totals,
            self._positions,
            self._expected_rates,
            scores.route,
            scores.rank,
            scores.alert,
        )

    def carry_on_from(self, previous: "ModelCounts") -> None:
        """A new bundle must not reset the counters of the labels that it keeps."""
        _, ours, theirs = np.intersect1d(self._labels, previous._labels, return_indices=True)
        self._totals[ours] += previous._totals[theirs]

    def families(self) -> Iterator[Metric]:
        for name, totals in zip(_COLUMNS, self._totals.T.tolist(), strict=True):
            yield name.by_label(dict(zip(self._labels, totals, strict=True)))


@compiled
def _count(
    totals: NDArray[np.float64],
    positions: NDArray[np.intp],
    expected_rates: NDArray[np.float64],
    routes: NDArray[np.int32],
    ranks: NDArray[np.float64],
    alerts: NDArray[np.bool_],
) -> None:
    for row in range(len(routes)):
        if not math.isnan(ranks[row]):
            position = positions[routes[row]]
            totals[position, 0] += 1
            totals[position, 1] += alerts[row]
            totals[position, 2] += expected_rates[routes[row]]
