"""The user's client properties, over the defaults that both clients share."""

from streamscore.config.kafka import KafkaConfig
from streamscore.config.kafka_properties import is_fixed

REQUEST_SECONDS = 3.0
"""How long one question to the cluster may take before it is asked again."""

_DEFAULTS = {
    "client.id": "streamscore",
    "metadata.max.age.ms": "30000",  # how soon added partitions are noticed
    "reconnect.backoff.max.ms": "1000",  # how soon the end of an outage is
}

# librdkafka's names for properties that Apache Kafka names otherwise.
_STANDARD_NAMES = {
    "compression.codec": "compression.type",
    "fetch.message.max.bytes": "max.partition.fetch.bytes",
    "fetch.wait.max.ms": "fetch.max.wait.ms",
    "message.timeout.ms": "delivery.timeout.ms",
    "queue.buffering.max.ms": "linger.ms",
    "sasl.mechanisms": "sasl.mechanism",
}

_SECRET_WORDS = ("password", "secret", "passphrase", "key.pem", "oauthbearer.config")


def client_properties(kafka: KafkaConfig) -> dict[str, str]:
    chosen = {
        _STANDARD_NAMES.get(name, name): value
        for name, value in kafka.text_properties.items()
        if not is_fixed(name)
    }
    return _DEFAULTS | _session(chosen) | chosen


def _session(chosen: dict[str, str]) -> dict[str, str]:
    """A dead worker's partitions raise no alert until its session ends, by default in 45 s."""
    timeout = chosen.get("session.timeout.ms", "15000")
    if chosen.get("group.protocol") == "consumer" or not timeout.isdecimal():
        return {}  # the broker sets these, or the client will object
    return {
        "session.timeout.ms": timeout,
        "heartbeat.interval.ms": str(min(int(timeout) // 4, 1000)),
    }


def without_secrets(text: str, kafka: KafkaConfig) -> str:
    """What a client or a server said, in case it quoted a credential."""
    for name, value in kafka.text_properties.items():
        if value and any(word in name for word in _SECRET_WORDS):
            text = text.replace(value, "[hidden]")
    return text
