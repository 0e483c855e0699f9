"""The incidents that a finished stretch of alerts would have raised."""

import math
from collections.abc import Iterable, Iterator

from streamscore.alerts.incidents.record import Incident
from streamscore.alerts.incidents.tracker import Tracker
from streamscore.alerts.record import Alert, Source
from streamscore.config.incidents import IncidentsConfig


def incidents_in(alerts: Iterable[Alert], settings: IncidentsConfig) -> list[Incident]:
    """Each incident's closing record, oldest first, as if every alert had arrived on time."""
    return incidents_in_sorted(sorted(alerts, key=lambda alert: alert.time), settings)


def incidents_in_sorted(alerts: Iterable[Alert], settings: IncidentsConfig) -> list[Incident]:
    """The same for alerts that come in the order of their times, without holding them all."""
    closed = [record for record in _records(alerts, settings) if record.status == "close"]
    return sorted(closed, key=lambda incident: incident.first_time)


def _records(alerts: Iterable[Alert], settings: IncidentsConfig) -> Iterator[Incident]:
    tracker = Tracker(settings)
    for offset, alert in enumerate(alerts):
        now = alert.time.timestamp()
        yield from tracker.news(now)
        tracker.add(alert, Source("", 0, offset), now)
        yield from tracker.news(now)
    yield from tracker.news(math.inf)
