"""One incident's life, from open to close."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from streamscore.alerts.incidents.likeness import OVERFLOW, Likeness
from streamscore.alerts.incidents.record import Incident, Peak, Status, Trigger
from streamscore.alerts.incidents.tally import Tally
from streamscore.config.incidents import IncidentsConfig

MEMORY_SECONDS = 3600.0
"""Alerts further apart than this have nothing to do with each other."""

_QUIET_GAPS = 10


@dataclass(slots=True)
class Case:
    id: str
    trigger: Trigger
    likeness: Likeness
    tally: Tally
    settings: IncidentsConfig
    grown_at: float
    reported: Incident | None = None
    reported_at: float = 0.0

    @classmethod
    def resume(cls, record: Incident, settings: IncidentsConfig, now: float) -> Self:
        first, last = record.first_time.timestamp(), record.last_time.timestamp()
        tally = Tally(record.alerts, first, last, record.example, record.counted_to)
        return cls(record.id, record.trigger, record.likeness, tally, settings, now, record, now)

    @property
    def is_closed(self) -> bool:
        return self.reported is not None and self.reported.status == "close"

    @property
    def quiet_seconds(self) -> float:
        """Longer than the setting where alerts are sparse, so that a slow attack doesn't flap."""
        gap = (self.tally.last_time - self.tally.first_time) / self.tally.alerts
        return max(self.settings.quiet_seconds, min(_QUIET_GAPS * gap, MEMORY_SECONDS))

    def holds(self, alerts: Tally) -> bool:
        """Whether these were counted before, and are being read again after a restart."""
        return (
            alerts.counted_to.offset <= self.tally.counted_to.offset
            and self.tally.distance(alerts) == 0
        )

    def is_near(self, alerts: Tally) -> bool:
        return self.tally.distance(alerts) <= self.quiet_seconds

    def takes(self, alerts: Tally) -> bool:
        return not self.is_closed and (self.likeness == OVERFLOW or self.is_near(alerts))

    def add(self, alerts: Tally, now: float) -> None:
        if not self.holds(alerts):
            self.tally += alerts
            self.grown_at = now

    def news(self, now: float) -> Status | None:
        if self.reported is None:
            return "open"
        if now - self.grown_at >= self.quiet_seconds:
            return "close"
        grown = self.tally.alerts > self.reported.alerts
        return (
            "update" if grown and now - self.reported_at >= self.settings.update_seconds else None
        )

    def report(self, status: Status, now: float) -> Incident:
        peak = self.tally.peak
        self.reported_at = now
        self.reported = Incident(
            id=self.id,
            status=status,
            trigger=self.trigger,
            key=dict(self.likeness.key),
            feature=self.likeness.feature,
            direction=self.likeness.direction,
            alerts=self.tally.alerts,
            first_time=datetime.fromtimestamp(self.tally.first_time, UTC),
            last_time=datetime.fromtimestamp(self.tally.last_time, UTC),
            peak=Peak(peak.rank, peak.outlier_factor, peak.time),
            example=peak,
            counted_to=self.tally.counted_to,
        )
        return self.reported
