"""A run's rows counted by key, by cluster and by rank."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from streamscore.evaluation.backtest import Run
from streamscore.evaluation.labels import Labels
from streamscore.evaluation.quality import Mask, ratio

RANK_BINS = 20
KEYS_WITH_CLUSTERS = 12
THRESHOLDS = (0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999, 0.9995, 0.9998, 0.9999, 0.99999)


class Cluster(msgspec.Struct, frozen=True):
    cluster: int
    events: int
    alerts: int
    mean_outlier_factor: float
    anomalies: int | None


class KeyRow(msgspec.Struct, frozen=True):
    """`anomalies` and `caught` are None without labels."""

    name: str
    fallback: bool
    threshold: float
    events: int
    alerts: int
    anomalies: int | None
    caught: int | None
    clusters: list[Cluster]
    """Most outlying first, for the keys that lead the list."""


class AtThreshold(msgspec.Struct, frozen=True):
    """What one rank, set for every key, would have let through."""

    rank: float
    events: int
    precision: float | None
    recall: float | None


def by_key(run: Run, labels: Labels | None) -> list[KeyRow]:
    """The keys with the most alerts first."""
    scores, names = run.scores, run.scorer.bundle.names

    def count(rows: Mask) -> list[int]:
        return _counts(scores.route, run.scored & rows, len(names))

    events, alerts = count(run.scored), count(scores.alert)
    anomalies = count(labels.anomalous) if labels else None
    caught = count(labels.anomalous & scores.alert) if labels else None
    example = np.zeros(len(names), np.intp)
    example[scores.route[run.scored]] = np.flatnonzero(run.scored)
    routes = sorted(np.flatnonzero(events).tolist(), key=lambda r: (-alerts[r], -events[r]))
    return [
        KeyRow(
            name=names[route],
            fallback=bool(scores.fallback[example[route]]),
            threshold=float(scores.threshold[example[route]]),
            events=events[route],
            alerts=alerts[route],
            anomalies=anomalies[route] if anomalies else None,
            caught=caught[route] if caught else None,
            clusters=_clusters(run, labels, route) if place < KEYS_WITH_CLUSTERS else [],
        )
        for place, route in enumerate(routes)
    ]


def rank_histogram(run: Run) -> list[int]:
    counts: list[int] = np.histogram(run.scores.rank[run.scored], RANK_BINS, (0, 1))[0].tolist()
    return counts


def by_threshold(run: Run, labels: Labels | None) -> list[AtThreshold]:
    def at(rank: float) -> AtThreshold:
        above = run.scores.rank > rank
        if labels is None:
            return AtThreshold(rank, int(above.sum()), None, None)
        caught, mistaken = (above & labels.anomalous).sum(), (above & labels.normal).sum()
        recall = ratio(caught, (labels.anomalous & run.scored).sum())
        return AtThreshold(rank, int(above.sum()), ratio(caught, caught + mistaken), recall)

    return list(map(at, THRESHOLDS))


def _clusters(run: Run, labels: Labels | None, route: int) -> list[Cluster]:
    rows = np.flatnonzero(run.scored & (run.scores.route == route))
    clusters, codes, events = np.unique(
        run.scores.cluster[rows], return_inverse=True, return_counts=True
    )
    alerts = _counts(codes, run.scores.alert[rows], len(clusters))
    anomalies = _counts(codes, labels.anomalous[rows], len(clusters)) if labels else None
    means = np.bincount(codes, run.scores.outlier_factor[rows]) / events
    return [
        Cluster(
            cluster=int(clusters[code]),
            events=int(events[code]),
            alerts=alerts[code],
            mean_outlier_factor=float(means[code]),
            anomalies=anomalies[code] if anomalies else None,
        )
        for code in np.argsort(-means)
    ]


def _counts(codes: NDArray[np.integer], rows: Mask, size: int) -> list[int]:
    counts: list[int] = np.bincount(codes[rows], minlength=size).tolist()
    return counts
