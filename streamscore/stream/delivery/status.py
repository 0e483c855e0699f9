"""The state of delivery, for health checks and metrics."""

import logging
import threading
from collections.abc import Mapping
from contextlib import suppress

import msgspec

from streamscore.errors import StreamscoreError
from streamscore.kafka.client import Cluster, Edge, UnavailableError
from streamscore.stream.delivery.progress import Progress

log = logging.getLogger(__name__)
_LOOK_SECONDS = 1.0


class Status(msgspec.Struct, frozen=True, kw_only=True):
    joined: bool
    broker_reachable: bool
    partitions: tuple[int, ...]
    partition_count: int
    lag: dict[int, int]  # without the partitions whose lag is unknown
    offsets_lost: int
    last_activity: float  # by `time.monotonic`


class Lookout:
    """Watches the topic's ends from its own thread, so lag stays true while the loop is held up."""

    def __init__(self, cluster: Cluster, topic: str, partitions: int, progress: Progress) -> None:
        self.reachable = True
        self.partition_count = partitions
        self._cluster = cluster
        self._topic = topic
        self._progress = progress
        self._ends: Mapping[int, int] = {}
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def lag(self) -> dict[int, int]:
        ends = self._ends
        return {
            partition: max(ends[partition] - finished, 0)
            for partition, finished in self._progress.finished.items()
            if partition in ends
        }

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._closed.wait(_LOOK_SECONDS):
            ends: Mapping[int, int] = {}
            if self._reach() and (owned := list(self._progress.finished)):
                with suppress(StreamscoreError):  # a partition may be between leaders
                    ends = self._cluster.offsets(self._topic, owned, Edge.STABLE_END)
            self._ends = ends

    def _reach(self) -> bool:
        try:
            partitions = self._cluster.partition_count(self._topic)
            if partitions is None:
                raise UnavailableError(f"Topic {self._topic!r} no longer exists.")
        except StreamscoreError as error:
            if self.reachable and not self._closed.is_set():
                log.warning("Kafka is out of reach; waiting for it. %s", error)
            self.reachable = False
        else:
            if not self.reachable:
                log.info("Kafka is within reach again")
            self.reachable, self.partition_count = True, partitions
        return self.reachable
