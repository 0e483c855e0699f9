"""The properties of each kind of librdkafka client."""

from collections.abc import Callable
from typing import Any, TypeVar

from confluent_kafka import KafkaException

from streamscore.config.kafka import KafkaConfig
from streamscore.errors import UserError
from streamscore.kafka.properties import client_properties, without_secrets

Client = TypeVar("Client")
Settings = dict[str, Any]


def build(kind: Callable[[Settings], Client], settings: Settings, kafka: KafkaConfig) -> Client:
    try:
        return kind(settings)
    except (KafkaException, TypeError, ValueError) as error:
        said = error.args[0].str() if isinstance(error, KafkaException) else str(error)
        raise UserError(
            f"librdkafka can't use `kafka.properties`: {without_secrets(said, kafka)}"
        ) from None


def batch_records(kafka: KafkaConfig) -> int:
    """The most records in one poll. A transaction's round trips need more to spread over."""
    default = 100_000 if kafka.delivery == "exactly-once" else 50_000
    chosen = kafka.text_properties.get("max.poll.records", str(default))
    if not chosen.isdecimal() or not 1 <= int(chosen) <= 1_000_000:
        raise UserError("`max.poll.records` in `kafka.properties` must be from 1 to 1000000")
    return int(chosen)


def common_settings(kafka: KafkaConfig) -> Settings:
    settings: Settings = client_properties(kafka)
    settings.pop("max.poll.records", None)
    # Here `metadata.max.age.ms` only expires the cache; another property refreshes it.
    settings.setdefault("topic.metadata.refresh.interval.ms", settings.pop("metadata.max.age.ms"))
    if "fetch.max.wait.ms" in settings:
        settings["fetch.wait.max.ms"] = settings.pop("fetch.max.wait.ms")
    if "debug" not in settings:
        settings.setdefault("log_level", 2)  # its errors reach us, and we report them once
    fixed = {"bootstrap.servers": kafka.bootstrap_servers, "allow.auto.create.topics": False}
    return settings | fixed


def consumer_settings(kafka: KafkaConfig, group: str | None) -> Settings:
    defaults = {
        "group.protocol": "classic",
        # The prefetch queue bounds a batch, and memory, in records and in bytes.
        "queued.min.messages": 2 * batch_records(kafka),
        "queued.max.messages.kbytes": 32 * 1024,
        "fetch.max.bytes": 16 * 1024 * 1024,
        # By default a full queue stops fetching for a second, in which a fast reader starves.
        "fetch.queue.backoff.ms": 5,
        # Outside a group we switch partitions, and each switch waits out the last fetch.
        "fetch.wait.max.ms": 500 if group else 10,
    }
    fixed = {
        "group.id": group or kafka.group,  # required, though `assign` never joins it
        "enable.auto.commit": False,
        "enable.auto.offset.store": False,
        "isolation.level": "read_committed",
        "check.crcs": True,
        # A silent reset would hide the events that retention took.
        "auto.offset.reset": "error" if group else "earliest",
    }
    return defaults | common_settings(kafka) | fixed


def producer_settings(kafka: KafkaConfig, size_limit: int, transactional: bool) -> Settings:
    defaults: Settings = {"partitioner": "murmur2_random"}  # as Java and kafka-python do
    if transactional:
        # A dead worker's transaction holds up readers until it times out. One that closely
        # follows another is told to back off, for 100 ms by default.
        defaults |= {"transaction.timeout.ms": 10_000, "retry.backoff.ms": 2}
    else:
        defaults["delivery.timeout.ms"] = 120_000
    settings = defaults | common_settings(kafka)
    return settings | {
        "enable.idempotence": True,
        "delivery.report.only.error": True,
        # The caller's batch bounds the queue.
        "queue.buffering.max.messages": 0,
        "queue.buffering.max.kbytes": 2**31 - 1,
        # A topic's limit applies to a whole batch.
        "message.max.bytes": min(max(size_limit, 1000), 10**9),
        "batch.size": min(size_limit, int(settings.get("batch.size", 1_000_000))),
    }
