"""librdkafka's producer as a `Writer`, with or without transactions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from confluent_kafka import KafkaError, KafkaException, Message, Producer, TopicPartition

from streamscore.config.kafka import KafkaConfig
from streamscore.errors import StreamscoreError
from streamscore.kafka.client import UnavailableError
from streamscore.kafka.librdkafka.failures import failure
from streamscore.kafka.librdkafka.settings import build, producer_settings
from streamscore.kafka.properties import REQUEST_SECONDS
from streamscore.kafka.records import Outgoing

# The client runs delivery callbacks even with a fatal error pending, which makes a SystemError.
_RAISED = (KafkaException, SystemError)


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
        timeout = "transaction.timeout.ms" if transactional_id else "delivery.timeout.ms"
        self.seconds = int(settings[timeout]) / 1000 or -1

    def write(self, messages: Sequence[Outgoing]) -> None:
        with self._explained("write"):
            self._enqueue(messages)
            self._flush()

    def keep_alive(self) -> None:
        # Its errors queue up until they are polled. A fatal one comes again in the next write.
        with suppress(*_RAISED):
            self._producer.poll(0)

    def close(self) -> None:
        # Dropping the producer ends it at once; `Producer.close` would wait for an absent broker.
        del self._producer

    def _enqueue(self, messages: Sequence[Outgoing]) -> None:
        for message in messages:
            if message.headers:
                headers = list(message.headers)
                self._producer.produce(message.topic, message.value, message.key, headers=headers)  # type: ignore[arg-type]
            else:
                self._producer.produce(message.topic, message.value, message.key)

    def _flush(self) -> None:
        # `flush` succeeds even when every message has failed; only the reports tell.
        unanswered = self._producer.flush(self.seconds)
        if self._failures:
            raise self._failures[0]
        if unanswered:
            raise UnavailableError("Kafka did not acknowledge a write in time")

    @contextmanager
    def _explained(self, doing: str) -> Iterator[None]:
        try:
            yield
        except _RAISED as raised:
            self.keep_alive()
            if self._failures:  # an earlier message's failure is what spoilt the producer
                raise self._failures[0] from None
            error = raised.args[0]
            if isinstance(error, KafkaError) and error.code() != KafkaError._FATAL:
                raise failure(error, doing) from None
            # Fatal to this producer, but not to its replacement.
            raise UnavailableError(
                f"Kafka could not {doing}: {raised.__cause__ or error}"
            ) from None


class TransactionalWriter(LibrdkafkaWriter):
    """Creating one settles, one way or the other, what its id's last holder left open."""

    def __init__(self, kafka: KafkaConfig, size_limit: int, transactional_id: str) -> None:
        super().__init__(kafka, size_limit, transactional_id)
        # It waits out an outage itself: a producer left behind half started would fence the next.
        with self._explained(f"use the transactional id {transactional_id!r}"):
            while not self._start():
                self.keep_alive()

    def write_and_commit(
        self, messages: Sequence[Outgoing], offsets: list[TopicPartition], membership: object
    ) -> None:
        """Make the messages and a reader's offsets visible together, or not at all."""
        with self._explained("commit a transaction"):
            self._producer.begin_transaction()
            if messages:
                self._enqueue(messages)
                self._flush()
            if offsets:
                self._producer.send_offsets_to_transaction(offsets, membership, self.seconds)
            self._producer.commit_transaction(self.seconds)

    def _start(self) -> bool:
        try:
            self._producer.init_transactions(REQUEST_SECONDS)
        except KafkaException as raised:
            if raised.args[0].retriable():
                return False
            raise
        return True
