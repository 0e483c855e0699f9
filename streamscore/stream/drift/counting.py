"""The compiled pass that adds a batch to each key's recent counts.

Every event is counted, but only a sample is sorted into bins. The more a key has sent, the more
events each of its samples stands for, so a busy key costs almost nothing and a rare one loses
nothing.
"""

import math

import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.statistics import BINS
from streamscore.model.compiled import compiled, routine
from streamscore.model.rows import ABSENT

ABSENT_BIN = BINS
SAMPLES_A_WINDOW = 1024
EVENTS_KEPT = 500
"""Fading stops here, so that a slow key's window stretches until it holds enough to judge."""
FADES_A_WINDOW = 64

ACTIVITY = np.dtype(
    [
        ("events", np.float64),
        ("alerts", np.float64),
        ("seconds", np.float64),  # how long those events took to come, up to `faded_at`
        ("faded_at", np.float64),
        ("last_seen", np.float64),  # NaN until the key is seen on the partitions now held
        ("unsampled", np.float64),  # events since the last sample
    ],
    align=True,
)


@compiled
def count_batch(
    activity: NDArray[np.void],
    counts: NDArray[np.float32],
    edges: NDArray[np.float64],
    common_codes: NDArray[np.int32],
    routes: NDArray[np.int32],
    ranks: NDArray[np.float64],
    alerts: NDArray[np.bool_],
    numbers: NDArray[np.float64],
    categories: NDArray[np.int32],
    now: float,
    window: float,
) -> None:
    """`counts` is routes by columns (the features, then the rank) by bins."""
    for row in range(len(routes)):
        if math.isnan(ranks[row]):
            continue
        route = routes[row]
        key = activity[route]
        if key["last_seen"] != now:
            _arrive(activity, counts, route, now, window)
        key["events"] += 1
        key["alerts"] += alerts[row]
        key["unsampled"] += 1
        if key["unsampled"] * SAMPLES_A_WINDOW < key["events"]:
            continue
        weight, key["unsampled"] = key["unsampled"], 0
        for feature in range(numbers.shape[1]):
            found = _number_bin(numbers[row, feature], edges[route, feature])
            counts[route, feature, found] += weight
        for feature in range(categories.shape[1]):
            found = _category_bin(categories[row, feature], common_codes[route, feature])
            counts[route, numbers.shape[1] + feature, found] += weight
        counts[route, -1, min(max(math.ceil(ranks[row] * BINS) - 1, 0), BINS - 1)] += weight


@routine
def _arrive(
    activity: NDArray[np.void], counts: NDArray[np.float32], route: int, now: float, window: float
) -> None:
    """Fade a key's counts as it is seen, so that no batch has to visit every key."""
    key = activity[route]
    if key["events"] == 0:
        key["faded_at"] = now
    elapsed = now - key["faded_at"]
    if elapsed * FADES_A_WINDOW > window:
        kept = max(math.exp(-elapsed / window), min(EVENTS_KEPT / key["events"], 1.0))
        key["events"] *= kept
        key["alerts"] *= kept
        key["unsampled"] *= kept
        key["seconds"] = (key["seconds"] + elapsed) * kept
        key["faded_at"] = now
        for column in range(counts.shape[1]):
            for each in range(counts.shape[2]):
                counts[route, column, each] *= kept
    key["last_seen"] = now


@routine
def _number_bin(value: float, edges: NDArray[np.float64]) -> int:
    below = 0
    for edge in edges:
        below += edge < value
    return ABSENT_BIN if math.isnan(value) else below


@routine
def _category_bin(code: int, common_codes: NDArray[np.int32]) -> int:
    for position in range(len(common_codes)):
        if common_codes[position] == code:
            return position
    return ABSENT_BIN if code == ABSENT else BINS - 1
