"""What the incident loop does with a poll's records, and what it counts."""

import logging
from collections.abc import Iterator, Sequence
from typing import get_args

import msgspec
from prometheus_client.core import Metric

from streamscore.alerts.incidents.record import Incident, Status
from streamscore.alerts.record import Source, decode_alert
from streamscore.config.incidents import IncidentsConfig
from streamscore.kafka.records import Record, Records
from streamscore.stream.delivery import Changes
from streamscore.stream.incidents.alertmanager import Alertmanager
from streamscore.stream.incidents.partitions import Partitions
from streamscore.stream.metrics.names import Name

log = logging.getLogger(__name__)


class Desk:
    def __init__(self, settings: IncidentsConfig, alertmanager: Alertmanager | None) -> None:
        self.partitions = Partitions(settings)
        self._alertmanager = alertmanager
        self._outcomes = dict.fromkeys(("new", "duplicate", "unreadable"), 0)
        self._published = dict.fromkeys(get_args(Status), 0)

    def follow(self, changes: Changes, resumed: Sequence[Incident], now: float) -> None:
        for partition in changes.lost:
            self.partitions.drop(partition)
            if self._alertmanager:
                self._alertmanager.hand_over(partition)
        for partition, checkpoint in changes.assigned.items():
            self.partitions.assign(partition, checkpoint, resumed, now)
        self._page([incident for incident in resumed if incident.status != "close"])

    def read(self, records: Records, now: float) -> None:
        for record in map(records.record, range(len(records.values))):
            self._outcomes[self._take(record, now)] += 1

    def news(self, now: float) -> list[Incident]:
        return [each for tracker in self.partitions.trackers.values() for each in tracker.news(now)]

    def announce(self, published: Sequence[Incident]) -> None:
        self._page(published)
        for incident in published:
            self._published[incident.status] += 1
            details = {"incident": incident.id, "alerts": incident.alerts}
            log.info("Incident on %s: %s.", incident.subject, incident.status, extra=details)

    def families(self) -> Iterator[Metric]:
        yield Name.INCIDENT_ALERTS_TOTAL.by_label(self._outcomes)
        yield Name.INCIDENT_RECORDS_TOTAL.by_label(self._published)
        yield Name.INCIDENTS_OPEN.single(self.partitions.open_incidents)
        if self._alertmanager:
            yield Name.ALERTMANAGER_REACHABLE.single(self._alertmanager.reachable)

    def _take(self, record: Record, now: float) -> str:
        position = Source(record.topic, record.partition, record.offset)
        try:
            alert = decode_alert(record.value or b"")
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            if not self._outcomes["unreadable"]:
                log.warning("Skipping records that are not alerts, as at %s.", position)
            return "unreadable"
        is_new = self.partitions.trackers[record.partition].add(alert, position, now)
        return "new" if is_new else "duplicate"

    def _page(self, incidents: Sequence[Incident]) -> None:
        if self._alertmanager:
            self._alertmanager.tell(incidents)
