"""IsolationForest on the same rows, as a user would run it without labels."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import IsolationForest

from streamscore.events.batch import Batch, Coded

OWN_FORESTS = 20
"""The busiest keys get a forest each, and the rest keep the scores of the common one."""
_FOREST_ROWS = 256  # what one tree samples
_LARGEST = 1e37  # the trees work in 32-bit floats


def isolation_scores(
    batches: Sequence[Batch], routes: NDArray[np.int32], rows: NDArray[np.bool_]
) -> dict[str, NDArray[np.float64]]:
    """Scores for `rows`, by detector. With keys either way of using it may win, so both run."""
    table, routes = _table(batches)[rows], routes[rows]
    _fill_absent(table)
    scores = {"IsolationForest": _scores(table)}
    counts = np.bincount(routes)
    busiest = [r for r in np.argsort(-counts)[:OWN_FORESTS] if counts[r] >= _FOREST_ROWS]
    if busiest and counts[busiest[0]] < len(routes):
        per_key = scores["IsolationForest"].copy()
        for route in busiest:
            per_key[routes == route] = _scores(table[routes == route])
        scores["IsolationForest per key"] = per_key
    return scores


def _scores(table: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.negative(IsolationForest(random_state=0).fit(table).score_samples(table))


def _table(batches: Sequence[Batch]) -> NDArray[np.float32]:
    numbers = [batch.numbers.clip(-_LARGEST, _LARGEST).astype(np.float32) for batch in batches]
    categories = zip(*(batch.categories for batch in batches), strict=True)
    return np.column_stack([np.concatenate(numbers), *map(_frequencies, categories)])


def _frequencies(parts: Sequence[Coded[str | None]]) -> NDArray[np.float32]:
    """A category as how often it occurs, which sets the rare ones apart."""
    counts: Counter[str | None] = Counter()
    for part in parts:
        counts.update(dict(zip(part.values, np.bincount(part.codes).tolist(), strict=False)))
    return np.concatenate(
        [
            np.array([counts[value] for value in part.values], np.float32)[part.codes]
            for part in parts
        ]
    )


def _fill_absent(table: NDArray[np.float32]) -> None:
    for column in table.T:
        absent = np.isnan(column)
        if absent.any():
            column[absent] = 0 if absent.all() else np.median(column[~absent])
