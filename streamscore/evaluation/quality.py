"""How well scores find the labelled anomalies."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import auc, average_precision_score, roc_curve

from streamscore.evaluation.backtest import Run
from streamscore.evaluation.labels import Labels
from streamscore.evaluation.yardstick import Routed, isolation_scores
from streamscore.model.rows import Rows

Mask = NDArray[np.bool_]

INSPECTED = np.logspace(-4, 0, 81)
"""The shares of rows at which the coverage curve is measured."""


class Detector(msgspec.Struct, frozen=True):
    """A ratio is None where it would divide by zero."""

    name: str
    roc_auc: float | None
    average_precision: float | None
    alerts: int
    precision: float | None
    recall: float | None
    false_alarm_rate: float | None
    coverage: list[tuple[float, float]]
    """The share of rows inspected, highest score first, and the share of anomalies in them."""


class Kind(msgspec.Struct, frozen=True):
    label: str | None
    normal: bool
    rows: int
    alerts: int


class Quality(msgspec.Struct, frozen=True):
    """Over the labelled rows that every version could score."""

    label: str
    normal_values: list[str | None]
    normal: int
    anomalies: int
    left_out: int
    detectors: list[Detector]
    """The versions, then IsolationForest, which is given as many alerts as the first raised."""
    kinds: list[Kind]


def quality_of(runs: Sequence[Run], labels: Labels) -> Quality:
    main = runs[0]
    scored = np.logical_and.reduce([run.scored for run in runs])
    rows = scored & (labels.normal | labels.anomalous)
    anomalous = labels.anomalous[rows]
    names = [run.scorer.bundle.version for run in runs] if len(runs) > 1 else ["streamscore"]
    detectors = [
        _detector(name, _order(run, rows), run.scores.alert[rows], anomalous)
        for name, run in zip(names, runs, strict=True)
    ]
    if detectors[0].roc_auc is not None:
        features = Rows(*map(np.concatenate, zip(*main.features, strict=True)))
        events = Routed(features.take(scored), main.scores.route[scored])
        for name, scores in isolation_scores(events, main.scorer.bundle.recent):
            labelled = scores[rows[scored]]
            alert = _highest(labelled, detectors[0].alerts)
            detectors.append(_detector(name, labelled, alert, anomalous))
    return Quality(
        label=labels.column,
        normal_values=labels.normal_values,
        normal=int((~anomalous).sum()),
        anomalies=int(anomalous.sum()),
        left_out=int((~rows).sum()),
        detectors=detectors,
        kinds=_kinds(labels, rows, main.scores.alert),
    )


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _order(run: Run, rows: Mask) -> NDArray[np.float64]:
    """One number that sorts as the rank does, with the outlier factor breaking its ties."""
    rank, factor = run.scores.rank[rows], run.scores.outlier_factor[rows]
    ascending = np.lexsort((factor, rank))
    rises = (np.diff(rank[ascending]) != 0) | (np.diff(factor[ascending]) != 0)
    order = np.zeros(len(rank))
    order[ascending[1:]] = rises.cumsum()
    return order


def _highest(scores: NDArray[np.float64], count: int) -> Mask:
    chosen = np.zeros(len(scores), np.bool_)
    chosen[np.argsort(-scores, kind="stable")[:count]] = True
    return chosen


def _detector(name: str, scores: NDArray[np.float64], alert: Mask, anomalous: Mask) -> Detector:
    alerts, anomalies, caught = int(alert.sum()), anomalous.sum(), (alert & anomalous).sum()
    normals = len(anomalous) - anomalies
    roc_auc, average_precision, coverage = None, None, []
    if anomalies and normals:
        false_alarms, found, _ = roc_curve(anomalous, scores)
        inspected = (false_alarms * normals + found * anomalies) / len(anomalous)
        shares = np.interp(INSPECTED, inspected, found)
        coverage = list(zip(INSPECTED.tolist(), shares.tolist(), strict=True))
        roc_auc = float(auc(false_alarms, found))
        average_precision = float(average_precision_score(anomalous, scores))
    return Detector(
        name=name,
        roc_auc=roc_auc,
        average_precision=average_precision,
        alerts=alerts,
        precision=ratio(caught, alerts),
        recall=ratio(caught, anomalies),
        false_alarm_rate=ratio(alerts - caught, normals),
        coverage=coverage,
    )


def _kinds(labels: Labels, rows: Mask, alert: Mask) -> list[Kind]:
    codes, values = labels.values.codes, labels.values.values
    counts, alerts = (np.bincount(codes[m], minlength=len(values)) for m in (rows, rows & alert))
    kinds = [
        Kind(value, value in labels.normal_values, int(count), int(alerted))
        for value, count, alerted in zip(values, counts, alerts, strict=True)
        if count
    ]
    return sorted(kinds, key=lambda kind: (not kind.normal, -kind.rows))
