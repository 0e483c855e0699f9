"""What a version must show, against the one in use and on recent events, to replace it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from streamscore.bundle.bundle import Bundle
from streamscore.config.files import FilesConfig
from streamscore.errors import UserError
from streamscore.events.batch import Batch, Coded
from streamscore.events.sources import read_batches
from streamscore.model.rows import ABSENT, UNSEEN
from streamscore.scoring.agreement import differences
from streamscore.scoring.scorer import Scorer

_AMPLE_ROWS, _LEAST_HISTORY = 10_000, 0.1
_MOST_LOST_TRAFFIC = 0.2
_MOST_EXCESS, _MOST_ALERTS = 3, 0.05
_LEAST_DETECTION = 0.5
_FAULT_SIZE = 10
"""In distances from the first to the last decile."""
_NEVER_SEEN = "\0"


class Finding(NamedTuple):
    test: str
    passed: bool
    result: str


def check_against(
    candidate: Bundle, current: Bundle, data: object, files: FilesConfig
) -> tuple[Finding, ...]:
    if changed := differences(candidate.events, current.events):
        return (Finding("Same events", False, changed),)
    newer = max(candidate, current, key=lambda each: (each.manifest.until or 0, each.version))
    batches = [_remembered(newer)] if data is None else _read(data, candidate, files)
    new, old = _Trial(Scorer(candidate)), _Trial(Scorer(current))
    for batch in batches:
        faulty = _with_faults(batch, old.scorer)
        for trial in (new, old):
            trial.add(batch, faulty)
    if not new.events:
        raise UserError("The data for the check has no event that can be scored.")
    return (
        Finding("Same events", True, "it reads the same fields"),
        _enough_history(candidate, current),
        _keeps_keys(candidate, current),
        _no_flood(new, old),
        _not_blind(new, old),
    )


@dataclass
class _Trial:
    """One version's alerts on the recent events, as they are and with a fault planted in each."""

    scorer: Scorer
    events: int = 0
    alerts: int = 0
    expected: float = 0
    quiet: int = 0
    caught: int = 0

    def add(self, batch: Batch, faulty: Batch) -> None:
        scores = self.scorer.score_batch(batch)
        counted = ~np.isnan(scores.rank) & (scores.known_group.codes == 0)
        self.events += int(counted.sum())
        self.alerts += int(scores.alert[counted].sum())
        self.expected += float((1 - scores.threshold[counted]).sum())
        quiet = counted & ~scores.alert
        self.quiet += int(quiet.sum())
        self.caught += int(self.scorer.score_batch(faulty).alert[quiet].sum())

    @property
    def alert_rate(self) -> float:
        return self.alerts / max(self.events, 1)

    @property
    def detection(self) -> float:
        """The share of events that a fault turns from quiet to alerting. A flood earns nothing."""
        return self.caught / max(self.events, 1)


def _enough_history(candidate: Bundle, current: Bundle) -> Finding:
    rows, before = candidate.manifest.rows, current.manifest.rows
    passed = rows >= min(_AMPLE_ROWS, _LEAST_HISTORY * before)
    return Finding("Enough history", passed, f"{rows:,} rows, against {before:,}")


def _keeps_keys(candidate: Bundle, current: Bundle) -> Finding:
    kept = set(candidate.keys)
    lost = [route for route, key in enumerate(current.keys) if key not in kept]
    lost = [route for route in lost if current.own_model[route]]
    share = current.statistics.rows[lost].sum() / current.manifest.rows
    result = "it knows every key that has a model"
    if lost:
        names = ", ".join(current.names[route] for route in lost[:3])
        result = f"it lacks {len(lost):,} with {share:.0%} of the events, led by {names}"
    return Finding("Keeps its keys", bool(share <= _MOST_LOST_TRAFFIC), result)


def _no_flood(new: _Trial, old: _Trial) -> Finding:
    allowed = min(_MOST_EXCESS * new.expected, _MOST_ALERTS * new.events)
    passed = new.alerts <= allowed + 3 * sqrt(allowed) + 1 or new.alert_rate <= old.alert_rate
    return Finding(
        "No flood",
        passed,
        f"{new.alert_rate:.2%} of {new.events:,} recent events alert, against "
        f"{old.alert_rate:.2%}; its target is {new.expected / new.events:.2%}",
    )


def _not_blind(new: _Trial, old: _Trial) -> Finding:
    return Finding(
        "Not blind",
        new.detection >= _LEAST_DETECTION * old.detection,
        f"it catches {new.detection:.0%} of planted faults, against {old.detection:.0%}",
    )


def _read(data: object, bundle: Bundle, files: FilesConfig) -> Iterator[Batch]:
    files = files.spelled_as(bundle.manifest.files)
    return (chunk.batch for chunk in read_batches(data, bundle.events, files, whole_rows=False))


def _remembered(bundle: Bundle) -> Batch:
    recent = bundle.recent
    special = {ABSENT: None, UNSEEN: _NEVER_SEEN}
    categories = tuple(
        Coded(codes, [*vocabulary, special[-2], special[-1]])
        for codes, vocabulary in zip(recent.categories.T, bundle.manifest.vocabularies, strict=True)
    )
    keys = Coded(recent.routes, [(_NEVER_SEEN,) if key is None else key for key in bundle.keys])
    return Batch(recent.numbers, categories, keys, None, {})


def _with_faults(batch: Batch, current: Scorer) -> Batch:
    """The events with one feature each, in turn, far above its usual values or never seen."""
    rows, numeric = np.arange(len(batch)), batch.numbers.shape[1]
    features = rows % (numeric + len(batch.categories))
    moved = rows[features < numeric]
    edges = current.bundle.statistics.edges[current.router.routes(batch)[moved], features[moved]]
    numbers = batch.numbers.copy()
    numbers[moved, features[moved]] += _FAULT_SIZE * np.fmax(edges[:, -1] - edges[:, 0], 1e-9)
    categories = tuple(
        Coded(
            np.where(features == feature, len(column.values), column.codes).astype(np.int32),
            [*column.values, _NEVER_SEEN],
        )
        for feature, column in enumerate(batch.categories, start=numeric)
    )
    return replace(batch, numbers=numbers, categories=categories)
