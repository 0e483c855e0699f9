"""librdkafka's admin client as a `Cluster`."""

from collections import deque
from collections.abc import Collection

from confluent_kafka import (
    IsolationLevel,
    KafkaError,
    KafkaException,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import (  # type: ignore[attr-defined]
    AdminClient,
    ConfigResource,
    NewTopic,
    OffsetSpec,
    ResourceType,
)

from streamscore.config.kafka import KafkaConfig
from streamscore.kafka.client import Edge, UnavailableError
from streamscore.kafka.librdkafka.failures import failure, translated
from streamscore.kafka.librdkafka.reader import LibrdkafkaReader
from streamscore.kafka.librdkafka.settings import build, common_settings
from streamscore.kafka.librdkafka.writer import LibrdkafkaWriter
from streamscore.kafka.properties import REQUEST_SECONDS, without_secrets


class LibrdkafkaCluster:
    def __init__(self, kafka: KafkaConfig, seconds: float) -> None:
        # A call only times out. Why it did, such as a wrong password, goes to this callback.
        complaints: deque[str] = deque(maxlen=1)

        def complain(error: KafkaError) -> None:
            if error.code() != KafkaError._ALL_BROKERS_DOWN:
                complaints.append(without_secrets(error.str(), kafka))

        self._kafka = kafka
        self._complaints = complaints
        self._admin = build(AdminClient, common_settings(kafka) | {"error_cb": complain}, kafka)
        try:
            found = self._admin.list_topics(kafka.topics.events, timeout=seconds)
        except KafkaException:
            raise UnavailableError(self._complaint() or "no answer") from None
        # Optional questions go to the controller, and the embedded cluster has none.
        self._has_controller = found.controller_id in found.brokers

    def partition_count(self, topic: str) -> int | None:
        self._complaint()  # an old one would mislead
        try:
            found = self._admin.list_topics(topic, timeout=REQUEST_SECONDS).topics[topic]
        except KafkaException as raised:
            raise UnavailableError(self._complaint() or raised.args[0].str()) from None
        if found.error is None:
            return len(found.partitions)
        if found.error.code() == KafkaError.UNKNOWN_TOPIC_OR_PART:
            return None
        raise failure(found.error, f"use topic {topic!r}")

    def operations(self, topic: str) -> Collection[str]:
        if not self._has_controller:
            return ()
        asked = self._admin.describe_topics(
            TopicCollection([topic]), include_authorized_operations=True, request_timeout=1
        )
        try:
            return [each.name for each in asked[topic].result().authorized_operations or ()]
        except KafkaException:
            return ()

    def create(self, topic: str) -> None:
        asked = self._admin.create_topics([NewTopic(topic)], request_timeout=2 * REQUEST_SECONDS)
        try:
            asked[topic].result()
        except KafkaException as raised:
            if raised.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise failure(raised.args[0], f"create topic {topic!r}") from None

    def size_limit(self, topic: str) -> int | None:
        if not self._has_controller:
            return None
        resource = ConfigResource(ResourceType.TOPIC, topic)
        asked = self._admin.describe_configs([resource], request_timeout=1)
        try:
            return int(asked[resource].result()["max.message.bytes"].value)
        except (KafkaException, KeyError):
            return None

    def offsets(self, topic: str, partitions: Collection[int], at: Edge | int) -> dict[int, int]:
        if isinstance(at, Edge):
            spec = OffsetSpec.earliest() if at is Edge.FIRST else OffsetSpec.latest()  # type: ignore[no-untyped-call]
        else:
            spec = OffsetSpec.for_timestamp(at)
        stable = at is Edge.STABLE_END
        with translated(f"list the offsets of topic {topic!r}"):
            asked = self._admin.list_offsets(
                {TopicPartition(topic, partition): spec for partition in partitions},
                isolation_level=IsolationLevel["READ_COMMITTED" if stable else "READ_UNCOMMITTED"],
                request_timeout=REQUEST_SECONDS,
            )
            found = {each.partition: answer.result().offset for each, answer in asked.items()}
        return {partition: offset for partition, offset in found.items() if offset >= 0}

    def reader(self, topic: str, group: str | None) -> LibrdkafkaReader:
        return LibrdkafkaReader(self._kafka, topic, group)

    def writer(self, size_limit: int) -> LibrdkafkaWriter:
        return LibrdkafkaWriter(self._kafka, size_limit)

    def close(self) -> None:
        """The admin client closes when it is dropped."""

    def _complaint(self) -> str | None:
        self._admin.poll(0)
        return self._complaints.pop() if self._complaints else None
