"""The two ways to make a batch's output and its offsets safe."""

import logging
import uuid
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol, cast

from streamscore.config.kafka import KafkaConfig
from streamscore.kafka.client import Cluster, Reader, RebalancedError, UnavailableError, Writer
from streamscore.kafka.librdkafka.writer import TransactionalWriter
from streamscore.kafka.records import Checkpoint, Outgoing
from streamscore.stream.delivery.patience import Patience, in_background

if TYPE_CHECKING:
    from streamscore.kafka.librdkafka.reader import LibrdkafkaReader

log = logging.getLogger(__name__)


class Promise(Protocol):
    @property
    def writer(self) -> Writer: ...

    def open_writer(self, size_limit: int) -> None: ...

    def keep(self, messages: Sequence[Outgoing], checkpoints: Mapping[int, Checkpoint]) -> bool:
        """Raises unless the messages are safe. False if the offsets alone were refused."""


class AtLeastOnce:
    writer: Writer

    def __init__(self, cluster: Cluster, reader: Reader, patience: Patience) -> None:
        self._cluster = cluster
        self._reader = reader
        self._patience = patience

    def open_writer(self, size_limit: int) -> None:
        self.writer = self._cluster.writer(size_limit)

    def keep(self, messages: Sequence[Outgoing], checkpoints: Mapping[int, Checkpoint]) -> bool:
        if messages:
            self.writer.write(messages)
        try:
            if checkpoints:
                self._patience.retry(lambda: self._reader.commit(checkpoints))
        except RebalancedError as error:
            log.info("%s; the last batch may be read again", error)
            return False
        return True


class ExactlyOnce:
    writer: TransactionalWriter

    def __init__(self, kafka: KafkaConfig, group: str, reader: Reader) -> None:
        self._kafka = kafka
        self._reader = cast("LibrdkafkaReader", reader)  # the config allows no other
        # With a lasting id, a restarted worker aborts its predecessor's transaction at once.
        worker = kafka.properties.get("group.instance.id") or uuid.uuid4()
        self._transactional_id = f"{group}-{worker}"

    def open_writer(self, size_limit: int) -> None:
        self.writer = TransactionalWriter(self._kafka, size_limit, self._transactional_id)

    def keep(self, messages: Sequence[Outgoing], checkpoints: Mapping[int, Checkpoint]) -> bool:
        writer, membership = self.writer, self._reader.membership()
        offsets = self._reader.offsets(checkpoints)
        # librdkafka ignores its timeout while it sends offsets to a coordinator that has died,
        # and waits for that broker's return. The next producer fences the call left behind.
        transaction = in_background(lambda: writer.write_and_commit(messages, offsets, membership))
        try:
            transaction.result(1.2 * writer.seconds)
        except TimeoutError:
            raise UnavailableError("Kafka did not finish a transaction in time") from None
        return True
