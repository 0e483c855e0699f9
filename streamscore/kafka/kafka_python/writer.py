"""kafka-python's producer as a `Writer`."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaError

from streamscore.kafka.kafka_python.failures import translated
from streamscore.kafka.kafka_python.settings import build
from streamscore.kafka.records import Outgoing


class KafkaPythonWriter:
    def __init__(self, settings: dict[str, Any], size_limit: int) -> None:
        fixed = {
            "enable_idempotence": True,
            # A topic's limit applies to a whole batch.
            "max_request_size": size_limit,
            "batch_size": min(size_limit, settings.get("batch_size", 256 * 1024)),
        }
        with translated("start a producer"):
            self._producer = build(KafkaProducer, {"linger_ms": 20} | settings | fixed)

    def write(self, messages: Sequence[Outgoing]) -> None:
        for topic in {message.topic for message in messages}:
            with translated(f"write to topic {topic!r}"):
                sent = [self._send(message) for message in messages if message.topic == topic]
                with suppress(KafkaError):  # only the futures tell what was delivered
                    self._producer.flush()
                for future in sent:
                    future.get()

    def keep_alive(self) -> None:
        """Its own thread does that."""

    def close(self) -> None:
        with suppress(KafkaError):
            self._producer.close(timeout=0)

    def _send(self, message: Outgoing) -> Any:
        # This client can't write a header without a value, though it can read one.
        headers = [(name, value or b"") for name, value in message.headers]
        return self._producer.send(message.topic, message.value, message.key, headers)
