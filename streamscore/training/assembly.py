"""Putting what was learned for each route together as a bundle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.bundle import OTHER_KEYS, Bundle, Group, Manifest, new_version
from streamscore.bundle.routes import Routes
from streamscore.bundle.statistics import Clusters, Recent, Statistics
from streamscore.config.alerts import AlertsConfig
from streamscore.config.root import Config
from streamscore.model.calibration import fit_curve
from streamscore.model.stack import Model, ModelStack
from streamscore.scoring.thresholds import thresholds_for
from streamscore.training.history import History
from streamscore.training.learning import Floats, Learned
from streamscore.training.plan import Plan
from streamscore.training.pools import OWN_CURVE_ROWS
from streamscore.training.summaries import clusters_of, recent_of, statistics_of


@dataclass(frozen=True, slots=True)
class Draft:
    """A bundle whose models are not yet stacked."""

    manifest: Manifest
    models: list[Model]
    tables: tuple[Routes, Statistics, Clusters, Recent]

    def finished(self) -> Bundle:
        return Bundle(self.manifest, ModelStack.of(self.models), *self.tables)


def check_thresholds(config: Config, history: History, plan: Plan) -> None:
    """Find a mistake in `alerts` now, rather than after every model is fitted."""
    names = [OTHER_KEYS, *(history.names[key] for key in plan.routed)]
    thresholds_for(config.alerts or AlertsConfig(), names, _rows(history, plan), history.days)


def assemble(config: Config, history: History, plan: Plan, learned: Sequence[Learned]) -> Draft:
    models = {id(each.model): each.model for each in learned}
    routes = _routes(learned, list(models), history.rows.numbers.shape[1])
    tables = (
        routes,
        statistics_of(history, learned, routes, _rows(history, plan)),
        clusters_of(learned),
        recent_of(history, learned, plan.routed),
    )
    return Draft(_manifest(config, history, plan, learned), list(models.values()), tables)


def _rows(history: History, plan: Plan) -> NDArray[np.int64]:
    return np.array([history.seen[plan.rare].sum(), *history.seen[plan.routed]])


def _manifest(config: Config, history: History, plan: Plan, learned: Sequence[Learned]) -> Manifest:
    trained, events = datetime.now(UTC), config.require_events()
    return Manifest(
        version=new_version(trained),
        trained=trained,
        events=events,
        files=config.files,
        model=config.model,
        alerts=AlertsConfig().overridden_by(config.alerts),
        rows=int(history.seen.sum()),
        refused_rows=history.refused_rows,
        excluded_rows=history.excluded_rows,
        distinct_keys=len(history.keys),
        days=history.days,
        until=history.span[1] if history.span else None,
        groups=tuple(
            group
            for route, key in enumerate(plan.routed, start=1)
            for group in _groups(learned[route], route, history.names[key], events.features)
        ),
        keys=(None, *(history.keys[key] for key in plan.routed)),
        vocabularies=history.vocabularies,
    )


def _groups(learned: Learned, route: int, key: str, features: Sequence[str]) -> Iterator[Group]:
    for number, incident in enumerate(learned.incidents, start=1):
        box, times = incident.box, incident.times.tolist()
        ranges = {
            features[feature]: (float(box.low[feature]), float(box.high[feature]))
            for feature in np.flatnonzero(box.bounded).tolist()
        }
        span = min(times, default=None), max(times, default=None)
        yield Group(f"{key}#{number}", route, ranges, float(incident.members.mean()), *span)


def _routes(learned: Sequence[Learned], model_ids: list[int], features: int) -> Routes:
    slots = {model_id: slot for slot, model_id in enumerate(model_ids)}
    unscaled = np.zeros(features), np.ones(features)
    centres, spreads = zip(*(each.scale or unscaled for each in learned), strict=True)
    boxes = [incident.box for each in learned for incident in each.incidents]
    return Routes(
        np.array([slots[id(each.model)] for each in learned], np.int32),
        np.array([True, *(each.scale is not None for each in learned[1:])]),
        np.array(centres),
        np.array(spreads),
        *_curves(learned),
        np.cumsum([0, *(len(each.incidents) for each in learned)], dtype=np.int32),
        np.array([box.low for box in boxes]).reshape(len(boxes), features),
        np.array([box.high for box in boxes]).reshape(len(boxes), features),
    )


def _curves(learned: Sequence[Learned]) -> tuple[NDArray[np.int32], Floats]:
    """Each route's curve number, and the curves."""
    shares = [each.scale is not None and len(each.places) < OWN_CURVE_ROWS for each in learned]
    own = np.logical_not(shares)
    curves = [fit_curve(each.held_out, each.plausible) for each in compress(learned, own)]
    numbers = np.where(shares, len(curves), np.cumsum(own) - 1)
    if any(shares):  # Together they have rows enough to show every plausible step.
        sharers = compress(learned, shares)
        curves.append(fit_curve(np.concatenate([each.held_out for each in sharers])))
    return numbers.astype(np.int32), np.array(curves)
