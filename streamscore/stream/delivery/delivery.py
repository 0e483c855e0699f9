"""Poll, publish, commit.

One rule keeps rebalances harmless: nothing is left uncommitted when `poll` is called. One remedy
follows any failed write: a new producer, and reading again from the committed offsets.
"""

import logging
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import wait
from contextlib import closing, contextmanager

from streamscore.config.kafka import KafkaConfig
from streamscore.errors import StreamscoreError
from streamscore.kafka.client import (
    Cluster,
    Edge,
    RebalancedError,
    TooLargeError,
    UnavailableError,
)
from streamscore.kafka.connecting import connect
from streamscore.kafka.librdkafka.records import Messages
from streamscore.kafka.records import Checkpoint, Outgoing, Records
from streamscore.kafka.topics import require_topic
from streamscore.stream.delivery.patience import Patience, StoppedError, in_background
from streamscore.stream.delivery.progress import Changes, Progress
from streamscore.stream.delivery.promises import AtLeastOnce, ExactlyOnce, Promise
from streamscore.stream.delivery.size_limit import SizeLimit
from streamscore.stream.delivery.status import Lookout, Status

log = logging.getLogger(__name__)
_POLL_SECONDS = 0.2
_CLOSE_SECONDS = 3.0
_NO_RECORDS: Records = Messages("", [])


@contextmanager
def open_delivery(
    kafka: KafkaConfig, *, group: str, source: str, outputs: tuple[str, ...], stop: threading.Event
) -> Iterator["Delivery"]:
    """Check the cluster and the topics, then join the group."""
    with (
        closing(connect(kafka)) as cluster,
        closing(Delivery(kafka, cluster, group, source, outputs, stop)) as delivery,
    ):
        yield delivery


class Delivery:
    def __init__(
        self,
        kafka: KafkaConfig,
        cluster: Cluster,
        group: str,
        source: str,
        outputs: tuple[str, ...],
        stop: threading.Event,
    ) -> None:
        partitions = require_topic(cluster, source, "READ", create=kafka.create_topics)
        for output in outputs:
            require_topic(cluster, output, "WRITE", create=kafka.create_topics)
        from_now = kafka.properties.get("auto.offset.reset") == "latest"
        new_group_at = Edge.STABLE_END if from_now else Edge.FIRST

        self.changes = Changes()
        self._outbox: list[Outgoing] = []
        self._given_up = False
        self._patience = Patience(stop)
        self._limit = SizeLimit(cluster, outputs)
        self._reader = cluster.reader(source, group)
        self._promise: Promise = (
            ExactlyOnce(kafka, group, self._reader)
            if kafka.delivery == "exactly-once"
            else AtLeastOnce(cluster, self._reader, self._patience)
        )
        try:
            self._open_writer()
        except StoppedError:
            self._give_up()
        self._progress = Progress(cluster, self._reader, source, new_group_at, self._patience)
        self._reader.subscribe(self._progress)
        self._lookout = Lookout(cluster, source, partitions, self._progress)

    @property
    def max_message_bytes(self) -> int:
        """The largest `Outgoing.size` to publish. It falls when a topic rejects a message."""
        return self._limit.payload_bytes

    @property
    def positions(self) -> dict[int, int]:
        """For each owned partition, the offset after all that was polled."""
        return {} if self._given_up else self._progress.positions()

    @property
    def status(self) -> Status:
        """Safe to read from any thread."""
        return Status(
            joined=self._reader.joined,
            broker_reachable=self._lookout.reachable,
            partitions=tuple(sorted(self._progress.finished)),
            partition_count=self._lookout.partition_count,
            lag=self._lookout.lag(),
            offsets_lost=self._progress.offsets_lost,
            last_activity=self._patience.last_activity,
        )

    def poll(self) -> Records:
        """The next records, if any come soon. `changes` then says which partitions have moved."""
        self._patience.tick()
        records = _NO_RECORDS
        if not self._given_up:
            try:
                self._promise.writer.keep_alive()
                records = self._reader.poll(_POLL_SECONDS)
            except StoppedError:
                self._give_up()
        self.changes = self._progress.take_changes()
        return records

    def publish(self, messages: Sequence[Outgoing]) -> None:
        """Queue messages for the next `commit`."""
        self._outbox += messages

    def commit(self, checkpoints: Mapping[int, Checkpoint] | None = None) -> bool:
        """Deliver what was published, then store the checkpoints, by default the positions.

        Returns False if the batch may be seen again.
        """
        messages, self._outbox = self._outbox, []
        positions = self.positions
        if checkpoints is None:
            checkpoints = {partition: Checkpoint(at) for partition, at in positions.items()}
        owned = {each: checkpoints[each] for each in checkpoints.keys() & positions.keys()}
        # Offsets are what fences a transaction, so messages never go without any.
        if self._given_up or (messages and not positions):
            return False
        due = self._progress.uncommitted(owned) or (owned if messages else {})
        try:
            kept = self._keep(messages, due)
        except StoppedError:
            self._give_up()
            return False
        if kept:
            self._progress.advance(positions, due)
        return kept

    def close(self) -> None:
        closes = [self._lookout.close]
        if not self._given_up:  # else a call may still block inside the client
            closes += [self._reader.close, self._promise.writer.close]
        wait(map(in_background, closes), _CLOSE_SECONDS)

    def _keep(self, messages: list[Outgoing], due: Mapping[int, Checkpoint]) -> bool:
        try:
            if not messages and not due:
                return True
            return self._patience.wait(lambda: self._promise.keep(messages, due))
        except TooLargeError as error:
            self._limit.lower(messages, error)
            self._start_over(error)
        except (UnavailableError, RebalancedError) as error:
            self._start_over(error)
        return False

    def _start_over(self, cause: StreamscoreError) -> None:
        log.warning("%s; reading again from the committed offsets", cause)
        self._progress.lose(self._progress.finished)
        self._reader.restart()
        self._patience.wait(self._promise.writer.close)
        self._open_writer()

    def _open_writer(self) -> None:
        self._patience.retry(
            lambda: self._patience.wait(lambda: self._promise.open_writer(self._limit.bytes))
        )

    def _give_up(self) -> None:
        log.warning("Stopping without an answer from Kafka; what is uncommitted will be read again")
        self._given_up = True
