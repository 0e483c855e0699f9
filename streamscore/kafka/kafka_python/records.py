"""Kafka's record batches as `Records`, with nothing but the values unpacked up front.

The layout is that of "Record" in the Kafka documentation's "Message Format": length, attributes,
timestamp delta, offset delta, key, value, headers. Integers and sizes are zigzag varints.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, chain

from kafka.record.util import decode_varint

from streamscore.kafka.records import Record


class RecordBatch:
    """The records of one checked and uncompressed batch, from offset `first` on."""

    def __init__(
        self,
        data: bytes,
        partition: int,
        base_offset: int,
        base_time_ms: int,
        timed_by_broker: bool,
        first: int,
    ) -> None:
        self.partition = partition
        self._data = data
        self._base_offset = base_offset
        self._base_time_ms = base_time_ms
        self._timed_by_broker = timed_by_broker
        self._starts, self.values = _scan(data)
        if base_offset < first:
            skipped = sum(self.fields(row)[0] < first for row in range(len(self)))
            del self._starts[:skipped], self.values[:skipped]

    def __len__(self) -> int:
        return len(self.values)

    def fields(self, row: int) -> tuple[int, int, bytes | None, int]:
        """A record's offset, time and key, and the place of its value."""
        time_delta, at = decode_varint(self._data, self._starts[row] + 1)
        offset_delta, at = decode_varint(self._data, at)
        key, at = _sized(self._data, at)
        time_ms = self._base_time_ms + (0 if self._timed_by_broker else time_delta)
        return self._base_offset + offset_delta, time_ms, key, at

    def headers(self, row: int) -> list[tuple[str, bytes | None]]:
        _, at = _sized(self._data, self.fields(row)[3])
        count, at = decode_varint(self._data, at)
        headers = []
        for _ in range(count):
            name, at = _sized(self._data, at)
            value, at = _sized(self._data, at)
            headers.append(((name or b"").decode(errors="replace"), value))
        return headers


class RecordBatches:
    def __init__(self, topic: str, batches: list[RecordBatch]) -> None:
        self._topic = topic
        self._batches = batches
        self._first_rows = [0, *accumulate(map(len, batches))]
        self.values = list(chain.from_iterable(batch.values for batch in batches))

    def record(self, row: int) -> Record:
        batch, within = self._find(row)
        offset, time_ms, key, _ = batch.fields(within)
        return Record(self._topic, batch.partition, offset, time_ms, key, self.values[row])

    def keys(self) -> Sequence[bytes | None]:
        return [batch.fields(row)[2] for batch in self._batches for row in range(len(batch))]

    def headers(self, row: int) -> Sequence[tuple[str, bytes | None]]:
        batch, within = self._find(row)
        return batch.headers(within)

    def _find(self, row: int) -> tuple[RecordBatch, int]:
        row = range(len(self.values))[row]  # as a list would, count back from the end
        index = bisect_right(self._first_rows, row) - 1
        return self._batches[index], row - self._first_rows[index]


def _sized(data: bytes, at: int) -> tuple[bytes | None, int]:
    size, at = decode_varint(data, at)
    return (None, at) if size < 0 else (data[at : at + size], at + size)


def _scan(data: bytes) -> tuple[list[int], list[bytes | None]]:
    """Where each record starts, after its length, and its value.

    This is the one loop that runs for every event, so varints of one and two bytes, which cover
    sizes up to 8 KB, are read without a call.
    """
    starts: list[int] = []
    values: list[bytes | None] = []
    end, data_end = 0, len(data)
    while end < data_end:
        if (low := data[end]) < 128:
            length, at = low >> 1, end + 1
        elif (high := data[end + 1]) < 128:
            length, at = high * 64 + (low - 128 >> 1), end + 2
        else:
            length, at = decode_varint(data, end)
        starts.append(at)
        end = at + length
        at += 1
        while data[at] > 127:  # the timestamp
            at += 1
        at += 1
        while data[at] > 127:  # the offset
            at += 1
        if (low := data[at + 1]) < 128:  # the key; an absent one is a lone 1
            at += 2 + (low >> 1)
        else:
            _, at = _sized(data, at + 1)
        if (low := data[at]) < 128:
            values.append(None if low == 1 else data[at + 1 : at + 1 + (low >> 1)])
        elif (high := data[at + 1]) < 128:
            values.append(data[at + 2 : at + 2 + high * 64 + (low - 128 >> 1)])
        else:
            values.append(_sized(data, at)[0])
    return starts, values
