"""The counts whose shape depends on a bundle's keys and features."""

from collections.abc import Iterator

from prometheus_client.core import Metric

from streamscore.config.metrics import MetricsConfig
from streamscore.events.batch import Batch
from streamscore.scoring.scorer import Scorer
from streamscore.scoring.scores import BatchScores
from streamscore.stream.drift.absences import Absences, KeyAbsences, Vanished
from streamscore.stream.drift.window import DriftWindow
from streamscore.stream.metrics.drift import drift_families
from streamscore.stream.metrics.models import ModelCounts
from streamscore.stream.metrics.names import Name

VANISHED_FOR_SECONDS = 300
SHORT_WINDOW_SECONDS = 600
SHORT_WINDOW_ROWS = slice(1000)
"""A longer batch is a backlog, whose start says enough and costs little."""


class VersionMetrics:
    def __init__(self, scorer: Scorer, settings: MetricsConfig) -> None:
        self._bundle = scorer.bundle
        self._models = ModelCounts(scorer, settings.max_models)
        self._absences = Absences(scorer.bundle)
        self._key_absences = KeyAbsences(scorer.bundle)
        events = scorer.bundle.events
        self._vanished_until = dict.fromkeys(events.feature_names + events.key_fields, 0.0)
        self.drift = DriftWindow(scorer, settings.drift_window_seconds)
        self._short_drift = DriftWindow(scorer, SHORT_WINDOW_SECONDS)

    def add(self, batch: Batch, scores: BatchScores, now: float) -> list[Vanished]:
        self._models.add(scores)
        self.drift.add(scores, now)
        self._short_drift.add(scores, now, SHORT_WINDOW_ROWS)
        vanished = self._absences.add(scores) + self._key_absences.add(batch, scores)
        for field, _ in vanished:
            self._vanished_until[field] = now + VANISHED_FOR_SECONDS
        return vanished

    def carry_on_from(self, previous: "VersionMetrics") -> None:
        """Counters go on. Drift starts afresh, since it is measured against new history."""
        self._models.carry_on_from(previous._models)
        self._absences.carry_on_from(previous._absences)

    def families(self, now: float) -> Iterator[Metric]:
        yield from self._models.families()
        yield Name.ABSENT_VALUES_TOTAL.by_label(self._absences.totals())
        yield Name.FEATURE_VANISHED.by_label(
            {feature: now < until for feature, until in self._vanished_until.items()}
        )
        drift, short = self.drift.read(now), self._short_drift.read(now)
        yield from drift_families(drift, short, self._bundle, self._models.named_routes)
