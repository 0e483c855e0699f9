"""Every metric that streamscore exports."""

from collections.abc import Iterable, Mapping
from enum import Enum

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric


class Name(Enum):
    """A metric's meaning and labels. It is exported in lower case, after `streamscore_`."""

    # Delivery, from `serve` and `incidents` alike.
    JOINED = "1 while this worker is a member of its consumer group."
    BROKER_REACHABLE = "1 while a broker answers."
    LAG_RECORDS = "Records not yet processed, in each partition held.", "topic", "partition"
    OFFSETS_LOST_TOTAL = "Offsets that retention deleted before they were read."

    # Scoring.
    EVENTS_TOTAL = "Events scored.", "model"
    ALERTS_TOTAL = "Alerts published.", "model"
    EXPECTED_ALERTS_TOTAL = "Alerts that the events scored would give if like history.", "model"
    FALLBACK_EVENTS_TOTAL = "Events scored by the fallback model."
    OUTLIER_FACTOR = "Outlier factors of the events scored."
    RANK = "Ranks of the events scored."
    BATCH_DURATION_SECONDS = "Time from the poll of a batch to its commit."
    END_TO_END_LATENCY_SECONDS = "Time from a record's timestamp to its commit, sampled."
    COMMITS_REFUSED_TOTAL = "Batches whose commit was refused, so that they may be read again."

    # Events that are not as they should be.
    DEAD_LETTERS_TOTAL = "Events that could not be read.", "cause"
    FIELD_REFUSALS_TOTAL = "Dead letters that are due to the value of one field.", "field"
    TOMBSTONES_TOTAL = "Records without a value, which are skipped."
    SHORTENED_MESSAGES_TOTAL = "Alerts and dead letters that were cut to fit their topic."
    ABSENT_VALUES_TOTAL = "Events scored without this feature.", "feature"
    FEATURE_VANISHED = "1 while a usually present feature or key field is often absent.", "feature"
    REGISTRY_REACHABLE = "0 while scoring waits for the schema registry."

    # Model changes.
    BUNDLE_INFO = "The versions in use, as `current` or `shadow`.", "role", "version"
    RELOADS_TOTAL = "Promoted versions that were taken up without a restart."
    RELOADS_REFUSED_TOTAL = "Versions that were refused as damaged or incompatible."
    BUNDLE_STALE = "1 while the promoted version is refused and an older one goes on."
    SHADOW_EVENTS_TOTAL = "Events scored in shadow, by which versions alerted.", "alerted"
    SHADOW_ALERT_SHARE = "Share of the events scored in shadow on which the candidate alerts."
    SHADOW_AGREEMENT = "Of the events on which either version alerts, the share on which both do."

    # Drift, over the recent window.
    DRIFT_ALERT_RATIO = "Alerts observed over alerts expected.", "model"
    DRIFT_RANK_SHIFT = "Distance of the ranks from history, from 0 to 1.", "model"
    DRIFT_FEATURE_SHIFT = "Distance of a feature from history, from 0 to 1.", "model", "feature"
    DRIFT_ABSENT_SHIFT = "A feature's absent share, less that in history.", "model", "feature"
    DRIFT_SHORT_RANK_SHIFT = "The rank shift over about ten minutes.", "model"
    DRIFT_SHORT_FEATURE_SHIFT = "A feature's shift over about ten minutes.", "model", "feature"
    DRIFT_FALLBACK_SHIFT = "The fallback model's share of events, less that in history."
    DRIFT_SILENCE_SECONDS = "Time since the last event of a key that has gone silent.", "model"
    DRIFT_SILENT_MODELS = "Keys that have gone silent on this worker's partitions."
    DRIFT_SHIFTED_MODELS = "Keys with any shift above 0.25, or a short rank shift above 0.75."

    # From `incidents`.
    INCIDENT_ALERTS_TOTAL = "Records read from the alerts topic, by what they were.", "outcome"
    INCIDENT_RECORDS_TOTAL = "Incident records published.", "status"
    INCIDENTS_OPEN = "Incidents open on this worker."
    ALERTMANAGER_REACHABLE = "0 while Alertmanager does not take incidents."

    def __init__(self, meaning: str, *labels: str) -> None:
        self.meaning = meaning
        self.labels = labels

    @property
    def exported(self) -> str:
        return f"streamscore_{self.name.lower()}"

    def single(self, value: float) -> Metric:
        return self.series([((), value)])

    def by_label(self, values: Mapping[str, float]) -> Metric:
        return self.series(((label,), value) for label, value in values.items())

    def series(self, samples: Iterable[tuple[tuple[str, ...], float]]) -> Metric:
        kind = CounterMetricFamily if self.name.endswith("_TOTAL") else GaugeMetricFamily
        family = kind(self.exported, self.meaning, labels=self.labels)
        for labels, value in samples:
            family.add_metric(labels, float(value))
        return family
