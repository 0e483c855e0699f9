"""The trackers of the partitions that this worker holds, and their recovery."""

import logging
from collections.abc import Iterator

import msgspec

from streamscore.alerts.incidents.record import Incident, decode_incident
from streamscore.alerts.incidents.tracker import Tracker
from streamscore.config.incidents import IncidentsConfig
from streamscore.config.kafka import KafkaConfig
from streamscore.kafka.history import read_range
from streamscore.kafka.records import Checkpoint, Record

log = logging.getLogger(__name__)

# Alerts and incidents are stamped by different machines.
_CLOCK_SKEW_MS = 15 * 60 * 1000


class Partitions:
    """The incidents topic is the only store.

    The committed offset is held back to the first alert that a successor needs, so whatever was
    published about that alert or a later one is younger than the first record that it reads.
    """

    def __init__(self, kafka: KafkaConfig, settings: IncidentsConfig) -> None:
        self.trackers: dict[int, Tracker] = {}
        self._kafka = kafka
        self._settings = settings
        self._checkpoints: dict[int, Checkpoint] = {}

    def assign(self, partition: int, checkpoint: Checkpoint) -> None:
        self._checkpoints[partition] = checkpoint

    def drop(self, partition: int) -> None:
        self._checkpoints.pop(partition, None)
        self.trackers.pop(partition, None)

    def resume(self, first: Record, now: float) -> list[Incident]:
        """Start a tracker at its partition's first record; return the incidents still open."""
        tracker = Tracker(self._settings, lambda: self.open_incidents - len(tracker.open))
        judged_to = self._checkpoints[first.partition].metadata
        tracker.resume(self._published(first), int(judged_to) if judged_to.isdecimal() else 0, now)
        self.trackers[first.partition] = tracker
        return [case.reported for case in tracker.open if case.reported]

    @property
    def open_incidents(self) -> int:
        return sum(len(tracker.open) for tracker in self.trackers.values())

    def checkpoints(self, positions: dict[int, int], now: float) -> dict[int, Checkpoint]:
        """Those that have moved since they were last asked for."""
        moved = {}
        for partition, tracker in self.trackers.items():
            offset = tracker.replay_from(now)
            checkpoint = Checkpoint(
                positions[partition] if offset is None else offset, str(tracker.judged_to)
            )
            if checkpoint != self._checkpoints[partition]:
                moved[partition] = self._checkpoints[partition] = checkpoint
        return moved

    def _published(self, first: Record) -> Iterator[Incident]:
        topic, since = self._kafka.topics.incidents, max(first.timestamp_ms - _CLOCK_SKEW_MS, 0)
        for records in read_range(self._kafka, topic, since, None):
            for value in filter(None, records.values):
                try:
                    incident = decode_incident(value)
                except (msgspec.DecodeError, UnicodeError, RecursionError):
                    continue  # not ours, so it holds nothing to resume
                source = incident.counted_to
                if (source.topic, source.partition) == (first.topic, first.partition):
                    yield incident
