"""The statistics that a bundle keeps of its history."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.routes import UNKNOWN_ROUTE, Routes
from streamscore.bundle.statistics import BINS, NO_CODE, Clusters, Recent, Statistics
from streamscore.model.calibration import ranks_on
from streamscore.model.rows import ABSENT
from streamscore.training.history import History
from streamscore.training.learning import Floats, Learned

_RECENT_SHARE, _RECENT_ROWS, _RECENT_VALUES = 0.2, 5_000, 250_000
_TENTHS = np.arange(1, BINS) / BINS


def statistics_of(
    history: History, learned: Sequence[Learned], routes: Routes, rows: NDArray[np.int64]
) -> Statistics:
    each_route = [
        _describe(history, each, routes.curves[curve])
        for each, curve in zip(learned, routes.curve_numbers, strict=True)
    ]
    return Statistics(rows, *map(np.array, zip(*each_route, strict=True)))


def _describe(history: History, learned: Learned, curve: Floats) -> tuple[Any, ...]:
    """A route's entry in each array of `Statistics` but the first."""
    rows = history.rows.take(learned.places)
    ordered = np.sort(rows.numbers.T, axis=1)
    present = (~np.isnan(ordered)).sum(axis=1)
    edges = np.take_along_axis(ordered, (present[:, None] * _TENTHS).astype(np.intp), axis=1)
    # A tied value gets a bin to itself, so that a move to either side of it shows.
    edges[:, :-1] = np.where(
        edges[:, :-1] == edges[:, 1:], np.nextafter(edges[:, :-1], -np.inf), edges[:, :-1]
    )
    absent = [*(1 - present / len(learned.places)), *(rows.categories == ABSENT).mean(axis=0)]
    shares = [_shares(ordered[f, :count], edges[f]) for f, count in enumerate(present)]
    common = list(map(_commonest, rows.categories.T))
    return (
        learned.fitted_rows,
        len(learned.held_out),
        np.array(absent, np.float32),
        edges,
        np.array(shares, np.float32).reshape(-1, BINS),
        _shares(np.sort(ranks_on(curve, learned.held_out)), _TENTHS).astype(np.float32),
        np.array([codes for codes, _ in common], np.int32).reshape(-1, BINS - 1),
        np.array([shares for _, shares in common], np.float32).reshape(-1, BINS),
    )


def _shares(ordered: Floats, edges: Floats) -> Floats:
    up_to = np.concatenate([[0], ordered.searchsorted(edges, "right"), [len(ordered)]])
    return np.asarray((up_to[1:] - up_to[:-1]) / max(len(ordered), 1))


def _commonest(column: NDArray[np.int32]) -> tuple[NDArray[np.int32], Floats]:
    used, counts = np.unique(column[column >= 0], return_counts=True)
    top = np.argsort(-counts, kind="stable")[: BINS - 1]
    codes, tally = np.full(BINS - 1, NO_CODE, np.int32), np.zeros(BINS)
    codes[: len(top)], tally[: len(top)] = used[top], counts[top]
    tally[-1] = (column != ABSENT).sum() - tally.sum()
    return codes, tally / max(tally.sum(), 1)


def clusters_of(learned: Sequence[Learned]) -> Clusters:
    entries = []
    for route, each in enumerate(learned):
        used, members, rows = np.unique(each.clusters, return_inverse=True, return_counts=True)
        means = np.bincount(members, each.factors) / rows
        entries.append((np.full(len(used), route, np.int32), used, rows.astype(np.int32), means))
    return Clusters(*map(np.concatenate, zip(*entries, strict=True)))


def recent_of(history: History, learned: Sequence[Learned], routed: Sequence[int]) -> Recent:
    """Rows spread over the last fifth of the sample, without those that were set aside."""
    routes = np.full(len(history.times), UNKNOWN_ROUTE, np.int32)
    for route, key in enumerate(routed, start=1):
        routes[history.places[key]] = -1
        routes[learned[route].places] = route
    latest = np.argsort(np.nan_to_num(history.times), kind="stable")
    latest = latest[routes[latest] >= 0]
    latest = latest[int(len(latest) * (1 - _RECENT_SHARE)) :]
    width = history.rows.numbers.shape[1] + history.rows.categories.shape[1]
    wanted = min(len(latest), _RECENT_ROWS, _RECENT_VALUES // width)
    picked = latest[np.linspace(0, len(latest) - 1, wanted).astype(np.intp)]
    return Recent(routes[picked], history.rows.numbers[picked], history.rows.categories[picked])
