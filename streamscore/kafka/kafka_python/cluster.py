"""kafka-python's admin client as a `Cluster`."""

import logging
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource, OffsetSpec
from kafka.structs import TopicPartition

from streamscore.config.kafka import KafkaConfig
from streamscore.kafka.causes import more_telling
from streamscore.kafka.client import Edge, UnavailableError
from streamscore.kafka.kafka_python.failures import translated
from streamscore.kafka.kafka_python.reader import KafkaPythonReader
from streamscore.kafka.kafka_python.settings import REQUEST_MS, build, read_settings
from streamscore.kafka.kafka_python.writer import KafkaPythonWriter
from streamscore.kafka.properties import without_secrets


class _LastComplaint(logging.Handler):
    """A failed connection only times out. Why it did, such as a wrong password, is in the log."""

    text = ""

    def emit(self, record: logging.LogRecord) -> None:
        if str(record.msg).startswith("Bootstrap connection to"):
            self.text = more_telling(self.text, record.getMessage())


_complaint = _LastComplaint()
_client_log = logging.getLogger("kafka")
_client_log.addHandler(_complaint)
_client_log.propagate = False  # it logs every retry, and at its finest level, credentials


class KafkaPythonCluster:
    def __init__(self, kafka: KafkaConfig, seconds: float) -> None:
        quiet = {"metrics_enabled": False, "allow_auto_create_topics": False}
        self._settings = read_settings(kafka) | quiet
        brief = {
            "bootstrap_timeout_ms": seconds * 1000,
            "request_timeout_ms": REQUEST_MS,
        }
        _complaint.text = "no answer"
        try:
            with translated("connect"):
                self._admin = build(KafkaAdminClient, self._settings | brief)
        except UnavailableError:
            raise UnavailableError(without_secrets(_complaint.text, kafka)) from None

    def partition_count(self, topic: str) -> int | None:
        found = self._describe(topic)
        return len(found["partitions"]) if found else None

    def operations(self, topic: str) -> Collection[str]:
        return self._describe(topic).get("authorized_operations") or ()

    def create(self, topic: str) -> None:
        with translated(f"create topic {topic!r}"), suppress(errors.TopicAlreadyExistsError):
            self._admin.create_topics([topic])

    def size_limit(self, topic: str) -> int | None:
        resource = ConfigResource("TOPIC", topic, ["max.message.bytes"])
        try:
            found = self._admin.describe_configs([resource], config_filter="all")
            return int(found["topic"][topic]["max.message.bytes"]["value"])
        except (errors.KafkaError, KeyError):
            return None

    def offsets(self, topic: str, partitions: Collection[int], at: Edge | int) -> dict[int, int]:
        if isinstance(at, Edge):
            spec = OffsetSpec.EARLIEST if at is Edge.FIRST else OffsetSpec.LATEST
        else:
            spec = at
        isolation = "read_committed" if at is Edge.STABLE_END else "read_uncommitted"
        with translated(f"list the offsets of topic {topic!r}"):
            found = self._admin.list_partition_offsets(
                {TopicPartition(topic, partition): spec for partition in partitions}, isolation
            )
        return {
            each.partition: answer.offset for each, answer in found.items() if answer.offset >= 0
        }

    def reader(self, topic: str, group: str | None) -> KafkaPythonReader:
        return KafkaPythonReader(self._settings, topic, group)

    def writer(self, size_limit: int) -> KafkaPythonWriter:
        return KafkaPythonWriter(self._settings, size_limit)

    def close(self) -> None:
        self._admin.close()

    def _describe(self, topic: str) -> dict[str, Any]:
        with translated(f"use topic {topic!r}"):
            (found,) = self._admin.describe_topics([topic])
            error = errors.for_code(found["error_code"])
            if error not in (errors.NoError, errors.UnknownTopicOrPartitionError):
                raise error()
        return found if error is errors.NoError else {}
