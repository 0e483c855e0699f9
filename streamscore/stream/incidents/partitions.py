"""The trackers of the partitions that this worker holds, and their checkpoints."""

from collections.abc import Iterable, Mapping

from streamscore.alerts.incidents.record import Incident
from streamscore.alerts.incidents.tracker import Tracker
from streamscore.config.incidents import IncidentsConfig
from streamscore.kafka.records import Checkpoint


class Partitions:
    """A checkpoint is the first alert that a successor needs; its note is `Tracker.judged_to`."""

    def __init__(self, settings: IncidentsConfig) -> None:
        self.trackers: dict[int, Tracker] = {}
        self._settings = settings
        self._starts: dict[int, int] = {}

    def assign(
        self, partition: int, start: Checkpoint, incidents: Iterable[Incident], now: float
    ) -> None:
        tracker = Tracker(self._settings, self.trackers.values())
        own = (each for each in incidents if each.counted_to.partition == partition)
        tracker.resume(own, int(start.metadata) if start.metadata.isdecimal() else 0, now)
        self.trackers[partition], self._starts[partition] = tracker, start.offset

    def drop(self, partition: int) -> None:
        self.trackers.pop(partition, None)

    @property
    def open_incidents(self) -> int:
        # A copy, since a scrape asks from another thread.
        return sum(len(tracker.open) for tracker in list(self.trackers.values()))

    def checkpoints(self, positions: Mapping[int, int], now: float) -> dict[int, Checkpoint]:
        return {each: self._checkpoint(each, at, now) for each, at in positions.items()}

    def _checkpoint(self, partition: int, position: int, now: float) -> Checkpoint:
        tracker = self.trackers[partition]
        needed = tracker.replay_from(now)
        # An incident's offset is outside the log if its alerts expired or the topic is a new one.
        offset = position if needed is None else min(max(needed, self._starts[partition]), position)
        return Checkpoint(offset, str(tracker.judged_to))
