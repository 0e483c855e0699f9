"""librdkafka's consumer as a `Reader`."""

import logging
import struct
from collections.abc import Collection, Mapping

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from streamscore.config.kafka import KafkaConfig
from streamscore.kafka.client import Owner, RebalancedError, UnavailableError
from streamscore.kafka.librdkafka.batch_size import BatchSize
from streamscore.kafka.librdkafka.failures import failure, translated
from streamscore.kafka.librdkafka.records import Messages
from streamscore.kafka.librdkafka.settings import batch_records, build, consumer_settings
from streamscore.kafka.properties import REQUEST_SECONDS
from streamscore.kafka.records import Checkpoint, Records

log = logging.getLogger(__name__)


class LibrdkafkaReader:
    _owner: Owner

    def __init__(self, kafka: KafkaConfig, topic: str, group: str | None) -> None:
        settings = consumer_settings(kafka, group)
        self.joined = False
        self._consumer = build(Consumer, settings, kafka)
        self._topic = topic
        self._in_group = group is not None
        self._reading = f"read topic {topic!r}" + (f" in group {group!r}" if group else "")
        self._batch = BatchSize(batch_records(kafka))
        strategy = settings.get("partition.assignment.strategy", "")
        self._newer_protocol = settings["group.protocol"] == "consumer"
        self._incremental = self._newer_protocol or "cooperative" in strategy
        self._owned: set[int] = set()
        self._disowned: set[int] = set()  # given up, but not yet revoked
        self._first: Message | None = None
        self._must_restart = self._must_rejoin = self._closing = False

    def subscribe(self, owner: Owner) -> None:
        self._owner = owner
        self._consumer.subscribe([self._topic], self._on_assign, self._on_revoke, self._on_lost)

    def assign(self, partition: int, offset: int) -> None:
        self._owned = {partition}
        self._consumer.assign(self._at({partition: offset}))

    def poll(self, seconds: float) -> Records:
        with translated(self._reading):
            self._recover()
            if self._newer_protocol and not self.joined:  # an empty assignment isn't announced
                self.joined = _epoch(self._consumer.consumer_group_metadata()) > 0
            # `consume` alone would wait for a full batch, and so add its timeout to the latency.
            self._first = self._consumer.poll(seconds)
            if self._first is None:
                return Messages(self._topic, [])
            messages = self._consumer.consume(self._batch.records - 1, 0)
        if self._first is not None:
            messages.insert(0, self._first)
        self._batch.polled(len(messages))
        if any(map(Message.error, messages)):
            messages = self._without_errors(messages)
        if self._disowned:
            messages = [each for each in messages if each.partition() not in self._disowned]
        return Messages(self._topic, messages)

    def positions(self) -> Mapping[int, int]:
        found = self._consumer.position(self._named(self._owned))
        return {each.partition: each.offset for each in found if each.offset >= 0}

    def restart(self) -> None:
        self._must_restart = True
        self._batch.failed()

    def committed(self, partitions: Collection[int]) -> Mapping[int, Checkpoint]:
        with translated(self._reading):
            found = _checked(self._consumer.committed(self._named(partitions), REQUEST_SECONDS))
        return {
            each.partition: Checkpoint(each.offset, each.metadata or "")
            for each in found
            if each.offset >= 0
        }

    def commit(self, checkpoints: Mapping[int, Checkpoint]) -> None:
        with translated(self._reading):
            _checked(self._consumer.commit(offsets=self.offsets(checkpoints), asynchronous=False))

    def offsets(self, checkpoints: Mapping[int, Checkpoint]) -> list[TopicPartition]:
        return [
            TopicPartition(self._topic, partition, checkpoint.offset, checkpoint.metadata)
            for partition, checkpoint in checkpoints.items()
        ]

    def membership(self) -> object:
        """The proof of ownership with which the broker fences a transaction."""
        membership = self._consumer.consumer_group_metadata()
        # An evicted member forgets its id, and the broker lets a nameless commit through.
        if not self._consumer.memberid():
            raise RebalancedError("This worker is no longer a member of its group")
        return membership

    def close(self) -> None:
        self._closing = True
        self._consumer.close()

    def _on_assign(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        if self._closing:
            return
        starts = self._owner.gain([each.partition for each in partitions])
        (consumer.incremental_assign if self._incremental else consumer.assign)(self._at(starts))
        self._owned |= starts.keys()
        self.joined = True

    def _on_revoke(self, _: Consumer, partitions: list[TopicPartition]) -> None:
        revoked = {each.partition for each in partitions}
        self._owned -= revoked
        self._disowned -= revoked
        self._owner.lose(revoked)
        # librdkafka drops what `consume` has gathered, but not what `poll` has handed over.
        if self._first is not None and self._first.partition() in revoked:
            self._first = None

    def _on_lost(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        self.joined = False
        self._on_revoke(consumer, partitions)

    def _recover(self) -> None:
        if self._must_restart:
            self._must_restart = False
            self._owner.lose(self._owned)
            try:
                for start in self._at(self._owner.gain(self._owned)):
                    self._consumer.seek(start)
            except KafkaException:
                self._owner.lose(self._owned)
                self._disowned, self._owned = self._disowned | self._owned, set()
                self._must_rejoin = True
        if self._must_rejoin:
            self._must_rejoin = False
            self._consumer.unsubscribe()
            self.subscribe(self._owner)

    def _without_errors(self, messages: list[Message]) -> list[Message]:
        for error in filter(None, map(Message.error, messages)):
            if error.code() == KafkaError._AUTO_OFFSET_RESET:
                self._must_rejoin = True  # only a new assignment starts that partition again
                continue
            if error.code() == KafkaError.GROUP_AUTHORIZATION_FAILED and not self._in_group:
                continue  # it looks for the group's coordinator even then
            problem = failure(error, self._reading)
            if not isinstance(problem, UnavailableError | RebalancedError):
                raise problem
            log.warning("%s", problem)
        return [message for message in messages if not message.error()]

    def _named(self, partitions: Collection[int]) -> list[TopicPartition]:
        return [TopicPartition(self._topic, partition) for partition in partitions]

    def _at(self, offsets: Mapping[int, int]) -> list[TopicPartition]:
        return [TopicPartition(self._topic, *start) for start in offsets.items()]


def _epoch(membership: bytes) -> int:
    return int(struct.unpack_from("=i", membership, len(b"CGMDv2:"))[0])


def _checked(partitions: list[TopicPartition]) -> list[TopicPartition]:
    for each in partitions:
        if each.error:
            raise KafkaException(each.error)
    return partitions
