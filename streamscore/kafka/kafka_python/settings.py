"""Standard client properties as kafka-python's keyword arguments."""

from collections.abc import Callable
from typing import Any

from kafka.coordinator.assignors.cooperative_sticky import CooperativeStickyAssignor
from kafka.coordinator.assignors.range import RangePartitionAssignor
from kafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor

from streamscore.config.kafka import KafkaConfig
from streamscore.errors import UserError
from streamscore.kafka.kafka_python.security import SECURITY_PROPERTIES, security_settings
from streamscore.kafka.properties import REQUEST_SECONDS, client_properties

REQUEST_MS = int(REQUEST_SECONDS * 1000)

_ASSIGNORS = {
    "range": RangePartitionAssignor,
    "roundrobin": RoundRobinPartitionAssignor,
    "cooperative-sticky": CooperativeStickyAssignor,
}
_CODECS = {"none": None, "gzip": "gzip", "snappy": "snappy", "lz4": "lz4", "zstd": "zstd"}


def _assignors(names: str) -> list[type]:
    return [_ASSIGNORS[name.strip()] for name in names.split(",")]


# Each of these is a keyword argument once its dots are underscores.
_READERS: dict[str, Callable[[str], object]] = {
    "batch.size": int,
    "client.dns.lookup": str,
    "client.id": str,
    "client.rack": str,
    "compression.type": _CODECS.__getitem__,
    "connections.max.idle.ms": int,
    "delivery.timeout.ms": int,
    "fetch.max.bytes": int,
    "fetch.max.wait.ms": int,
    "fetch.min.bytes": int,
    "group.instance.id": str,
    "group.protocol": {"classic": None}.__getitem__,
    "heartbeat.interval.ms": int,
    "linger.ms": int,
    "max.in.flight.requests.per.connection": int,
    "max.partition.fetch.bytes": int,
    "max.poll.interval.ms": int,
    "metadata.max.age.ms": int,
    "partition.assignment.strategy": _assignors,
    "reconnect.backoff.max.ms": int,
    "reconnect.backoff.ms": int,
    "request.timeout.ms": int,
    "retry.backoff.ms": int,
    "session.timeout.ms": int,
}


def read_settings(kafka: KafkaConfig) -> dict[str, Any]:
    """The arguments for every kind of client together."""
    properties = client_properties(kafka)
    settings = security_settings(properties) | {"bootstrap_servers": kafka.bootstrap_servers}
    for name in sorted(properties.keys() - SECURITY_PROPERTIES):
        try:
            settings[name.replace(".", "_")] = _READERS[name](properties[name])
        except (KeyError, ValueError):
            what = f"`{name}: {properties[name]}`" if name in _READERS else f"`{name}`"
            raise UserError(
                f"kafka-python can't honour {what} in `kafka.properties`. Correct or remove it, "
                "or use `client: librdkafka`."
            ) from None
    return settings


def build(kind: Any, settings: dict[str, Any]) -> Any:
    """A client, given those of the settings that concern its kind."""
    return kind(**{name: settings[name] for name in settings.keys() & kind.DEFAULT_CONFIG.keys()})
