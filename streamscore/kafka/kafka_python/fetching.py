"""Makes kafka-python's consumer deliver each record batch whole, as one record's value.

Its own unpacking costs more than scoring does, and stops for good at a header whose name isn't
UTF-8. Checksums, decompression, aborted transactions and positions remain its work. There is no
public hook for this, so the dependency is held to one minor version.
"""

from collections.abc import Iterator
from typing import Any

from kafka.consumer.fetcher import Fetcher
from kafka.record.default_records import DefaultRecord, DefaultRecordBatch

from streamscore.errors import UserError
from streamscore.kafka.kafka_python.records import RecordBatch


def deliver_whole_batches(consumer: Any) -> None:
    consumer._fetcher.PartitionRecords = _partition_records


def _partition_records(first: int, source: Any, fetched: Any, **options: Any) -> Any:
    return Fetcher.PartitionRecords(first, source, _Fetched(fetched, source, first), **options)


class _Fetched:
    def __init__(self, fetched: Any, source: Any, first: int) -> None:
        self._fetched = fetched
        self._source = source
        self._first = first

    def next_batch(self) -> Any:
        batch = self._fetched.next_batch()
        if batch is None:
            return None
        if batch.magic < 2:
            raise UserError(
                f"Topic {self._source.topic!r} holds records in a format from before Kafka 0.11. "
                "Read it with `client: librdkafka`."
            )
        return _WholeBatch(batch._buffer, self._source.partition, self._first)


class _WholeBatch(DefaultRecordBatch):  # type: ignore[misc]
    def __init__(self, buffer: bytearray, partition: int, first: int) -> None:
        super().__init__(buffer)
        self._partition = partition
        self._first = first

    def __iter__(self) -> Iterator[Any]:
        self._maybe_uncompress()
        timed_by_broker = self.timestamp_type == self.LOG_APPEND_TIME
        records = RecordBatch(
            bytes(memoryview(self._buffer)[self._pos :]),
            self._partition,
            self.base_offset,
            self.max_timestamp if timed_by_broker else self.first_timestamp,
            timed_by_broker,
            self._first,
        )
        yield DefaultRecord(self.size_in_bytes, self.last_offset, 0, 0, None, records, [])
