"""IsolationForest on the same rows, in each way that a user might run it without labels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import IsolationForest

from streamscore.bundle.statistics import Recent
from streamscore.model.rows import ABSENT, Rows

NAME = "IsolationForest"
OWN_FORESTS = 20
"""The busiest keys get a forest each, and the rest keep the scores of the common one."""
_ROWS_FOR_A_FOREST = 50
_LARGEST = 1e37  # the trees work in 32-bit floats

Floats = NDArray[np.float64]


class Routed(NamedTuple):
    rows: Rows
    routes: NDArray[np.int32]

    def of(self, route: int) -> Rows:
        return self.rows.take(self.routes == route)


def isolation_scores(events: Routed, recent: Recent) -> Iterator[tuple[str, Floats]]:
    """Each way's name and its scores for `events`. Any of them may win, so all are run."""
    history = Routed(Rows(recent.numbers, recent.categories), recent.routes)
    for source, learned in (("history", history), ("these rows", events)):
        if not len(learned.routes):
            continue
        common = _scores(events.rows, learned.rows)
        yield f"{NAME} on {source}", common
        if busiest := _busiest(events, learned):
            per_key = common.copy()
            for route in busiest:
                per_key[events.routes == route] = _scores(events.of(route), learned.of(route))
            yield f"{NAME} on {source}, per key", per_key


def _busiest(events: Routed, learned: Routed) -> list[int]:
    """The routes that get a forest of their own. None if that would change nothing."""
    routes, counts = np.unique(events.routes, return_counts=True)
    busiest = routes[np.argsort(-counts)[:OWN_FORESTS]].tolist()
    sizes = {route: (learned.routes == route).sum() for route in busiest}
    return [route for route in busiest if _ROWS_FOR_A_FOREST <= sizes[route] < len(learned.routes)]


def _scores(events: Rows, learned: Rows) -> Floats:
    forest = IsolationForest(random_state=0).fit(_table(learned, learned))
    scores: Floats = -forest.score_samples(_table(events, learned))
    return scores


def _table(rows: Rows, learned: Rows) -> NDArray[np.float32]:
    """An absent number becomes the median, and a category how often it was seen."""
    columns = []
    for column, seen in zip(rows.numbers.T, learned.numbers.T, strict=True):
        finite = seen[np.isfinite(seen)]
        filled = np.where(np.isnan(column), np.median(finite) if len(finite) else 0, column)
        columns.append(filled.clip(-_LARGEST, _LARGEST).astype(np.float32))
    for codes, seen_codes in zip(rows.categories.T, learned.categories.T, strict=True):
        counts = np.bincount(seen_codes - ABSENT, minlength=codes.max() - ABSENT + 1)
        columns.append(counts[codes - ABSENT].astype(np.float32))
    return np.column_stack(columns)
