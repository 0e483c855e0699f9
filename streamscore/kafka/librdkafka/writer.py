"""librdkafka's producer as a `Writer`, with or without transactions."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from streamscore.config.kafka import KafkaConfig
from streamscore.errors import StreamscoreError
from streamscore.kafka.client import UnavailableError
from streamscore.kafka.librdkafka.failures import failure, translated
from streamscore.kafka.librdkafka.reader import LibrdkafkaReader
from streamscore.kafka.librdkafka.settings import build, producer_settings
from streamscore.kafka.properties import REQUEST_SECONDS
from streamscore.kafka.records import Checkpoint, Outgoing


class LibrdkafkaWriter:
    def __init__(
        self, kafka: KafkaConfig, size_limit: int, transactional_id: str | None = None
    ) -> None:
        failures: list[StreamscoreError] = []

        def report(error: KafkaError, message: Message) -> None:
            failures.append(failure(error, f"write to topic {message.topic()!r}"))

        settings = producer_settings(kafka, size_limit, transactional=bool(transactional_id))
        if transactional_id:
            settings["transactional.id"] = transactional_id
        self._failures = failures
        self._producer = build(Producer, settings | {"on_delivery": report}, kafka)

    def write(self, messages: Sequence[Outgoing]) -> None:
        self._enqueue(messages)
        self._flush()

    def keep_alive(self) -> None:
        # Its errors queue up until they are polled. A fatal one comes again in the next write.
        with suppress(KafkaException):
            self._producer.poll(0)

    def close(self) -> None:
        # Dropping the producer closes it; `Producer.close` would wait for an absent broker.
        with suppress(KafkaException):
            self._producer.purge(blocking=False)

    def _enqueue(self, messages: Sequence[Outgoing]) -> None:
        produce = self._producer.produce
        try:
            for message in messages:
                if message.headers:
                    headers = list(message.headers)
                    produce(message.topic, message.value, message.key, headers=headers)  # type: ignore[arg-type]
                else:
                    produce(message.topic, message.value, message.key)
        except KafkaException as raised:
            raise self._first_cause(raised.args[0], f"write to topic {message.topic!r}") from None

    def _flush(self) -> None:
        # `flush` succeeds even when every message has failed; only the reports tell.
        try:
            self._producer.flush()
        except KafkaException as raised:
            raise self._first_cause(raised.args[0], "write") from None
        if self._failures:
            raise self._failures[0]

    def _first_cause(self, error: KafkaError, doing: str) -> StreamscoreError:
        """An earlier message's failure, where that is what has spoilt the producer."""
        self.keep_alive()
        if self._failures:
            return self._failures[0]
        if error.code() == KafkaError._FATAL:  # fatal to this producer, not to its replacement
            return UnavailableError(f"Kafka could not {doing}: {error.str()}")
        return failure(error, doing)


class TransactionalWriter(LibrdkafkaWriter):
    """Creating one settles, one way or the other, what its id's last holder left open."""

    def __init__(self, kafka: KafkaConfig, size_limit: int, transactional_id: str) -> None:
        super().__init__(kafka, size_limit, transactional_id)
        with translated(f"use the transactional id {transactional_id!r}"):
            self._producer.init_transactions(3 * REQUEST_SECONDS)

    def write_and_commit(
        self,
        messages: Sequence[Outgoing],
        reader: LibrdkafkaReader,
        checkpoints: Mapping[int, Checkpoint],
    ) -> None:
        """Make the messages and the reader's checkpoints visible together, or not at all."""
        try:
            self._producer.begin_transaction()
            self._enqueue(messages)
            if messages:
                self._flush()
            if checkpoints:
                offsets = reader.offsets(checkpoints)
                self._producer.send_offsets_to_transaction(offsets, reader.membership())
            self._producer.commit_transaction()
        except KafkaException as raised:
            raise self._first_cause(raised.args[0], "commit a transaction") from None
