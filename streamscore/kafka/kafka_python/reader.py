"""kafka-python's consumer as a `Reader`."""

import logging
from collections.abc import Collection, Mapping
from typing import Any

from kafka import ConsumerRebalanceListener, KafkaConsumer, errors
from kafka.structs import OffsetAndMetadata, TopicPartition

from streamscore.kafka.client import Owner, RebalancedError, UnavailableError
from streamscore.kafka.kafka_python.failures import translated
from streamscore.kafka.kafka_python.fetching import deliver_whole_batches
from streamscore.kafka.kafka_python.records import RecordBatch, RecordBatches
from streamscore.kafka.kafka_python.settings import REQUEST_MS, build
from streamscore.kafka.records import Checkpoint, Records

log = logging.getLogger(__name__)


class KafkaPythonReader(ConsumerRebalanceListener):  # type: ignore[misc]
    _owner: Owner

    def __init__(self, settings: dict[str, Any], topic: str, group: str | None) -> None:
        defaults = {
            "fetch_max_bytes": 4 * 1024 * 1024,  # a poll takes a whole fetch
            # Outside a group we switch partitions, and each switch waits out the last fetch.
            "fetch_max_wait_ms": 500 if group else 10,
        }
        fixed = {
            "group_id": group,
            "group_instance_id": group and settings.get("group_instance_id"),
            "enable_auto_commit": False,
            "isolation_level": "read_committed",
            # A silent reset would hide the events that retention took.
            "auto_offset_reset": "none" if group else "earliest",
            "max_poll_records": 10_000,  # each is a whole batch
        }
        self._topic = topic
        self._reading = f"read topic {topic!r}" + (f" in group {group!r}" if group else "")
        with translated(self._reading):
            self._consumer = build(KafkaConsumer, defaults | settings | fixed)
        deliver_whole_batches(self._consumer)
        self._owned: set[int] = set()
        self._lost: set[int] = set()
        self._gained: set[int] = set()

    @property
    def joined(self) -> bool:
        return bool(self._consumer.group_metadata().generation_id > 0)

    def subscribe(self, owner: Owner) -> None:
        self._owner = owner
        self._consumer.subscribe([self._topic], listener=self)

    def assign(self, partition: int, offset: int) -> None:
        self._consumer.assign(self._named([partition]))
        self._start({partition: offset})

    def poll(self, seconds: float) -> Records:
        self._settle_assignment()
        batches: list[RecordBatch] = []
        try:
            batches = self._fetch(seconds)
        except (UnavailableError, RebalancedError) as error:
            log.warning("%s", error)
        self._settle_assignment()
        return RecordBatches(self._topic, batches)

    def positions(self) -> Mapping[int, int]:
        # `position` would check every partition's state on each call.
        states = self._consumer._subscription.assignment
        return {
            each.partition: state.position.offset
            for each, state in states.items()
            if each.partition in self._owned and state.position
        }

    def restart(self) -> None:
        owned = self._named(self._owned)
        self.on_partitions_revoked(owned)
        self.on_partitions_assigned(owned)

    def committed(self, partitions: Collection[int]) -> Mapping[int, Checkpoint]:
        with translated(self._reading):
            found = {
                each.partition: self._consumer.committed(each, True, REQUEST_MS)
                for each in self._named(partitions)
            }
        return {
            partition: Checkpoint(stored.offset, stored.metadata or "")
            for partition, stored in found.items()
            if stored
        }

    def commit(self, checkpoints: Mapping[int, Checkpoint]) -> None:
        offsets = {
            TopicPartition(self._topic, partition): OffsetAndMetadata(at.offset, at.metadata, -1)
            for partition, at in checkpoints.items()
        }
        with translated(self._reading):
            self._consumer.commit(offsets, REQUEST_MS)

    def close(self) -> None:
        self._consumer.close(autocommit=False, timeout_ms=REQUEST_MS)

    # These two run on the client's I/O thread, where nothing may wait for the broker, so they
    # only take notes for `_settle_assignment`.

    def on_partitions_revoked(self, revoked: Collection[Any]) -> None:
        partitions = {each.partition for each in revoked}
        self._owned -= partitions
        self._gained -= partitions
        self._lost |= partitions

    def on_partitions_assigned(self, assigned: Collection[Any]) -> None:
        self._gained |= {each.partition for each in assigned}
        self._consumer.pause(*assigned)
        for each in assigned:
            self._consumer.seek(each, 0)  # else the client looks for a position itself

    def _settle_assignment(self) -> None:
        # Taken first, since a join can end, and add notes, while `gain` waits for the broker.
        lost, gained, self._lost, self._gained = self._lost, self._gained, set(), set()
        if lost:
            self._owner.lose(lost)
        if gained:
            self._start(self._owner.gain(gained))

    def _start(self, offsets: Mapping[int, int]) -> None:
        for partition, offset in offsets.items():
            self._consumer.seek(TopicPartition(self._topic, partition), offset)
        self._consumer.resume(*self._named(offsets))
        self._owned |= offsets.keys()

    def _fetch(self, seconds: float) -> list[RecordBatch]:
        # The client forgets a join that outlasts a poll if new metadata was its cause, and then
        # owns nothing for ever.
        if self._consumer._coordinator.rejoining:
            self._consumer._coordinator.request_rejoin()
        with translated(self._reading):
            try:
                fetched = self._consumer.poll(seconds * 1000)
            except (errors.OffsetOutOfRangeError, errors.LogTruncationError):
                self.restart()
                return []
        return [whole.value for wholes in fetched.values() for whole in wholes]

    def _named(self, partitions: Collection[int]) -> list[Any]:
        return [TopicPartition(self._topic, partition) for partition in partitions]
