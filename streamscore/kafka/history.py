"""A topic's past records, read without a group and without commits."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing

from streamscore.config.kafka import KafkaConfig
from streamscore.kafka.client import Edge, Reader, UnavailableError
from streamscore.kafka.connecting import connect
from streamscore.kafka.records import Record, Records, Selection
from streamscore.kafka.topics import require_topic

_STALL_SECONDS = 60


def read_range(
    kafka: KafkaConfig, topic: str, since_ms: int | None = None, until_ms: int | None = None
) -> Iterator[Records]:
    """The committed records that exist now and are stamped from `since_ms` to before `until_ms`.

    Partitions are read one after another, so the same topic always gives the same order.
    """

    def in_range(record: Record) -> bool:
        return (since_ms is None or record.timestamp_ms >= since_ms) and (
            until_ms is None or record.timestamp_ms < until_ms
        )

    whole = since_ms is None and until_ms is None
    with closing(connect(kafka)) as cluster:
        partitions = range(require_topic(cluster, topic, "READ"))
        starts = cluster.offsets(topic, partitions, since_ms or Edge.FIRST)
        # Timestamps needn't rise with offsets, so `until_ms` doesn't say where to stop.
        ends = cluster.offsets(topic, partitions, Edge.STABLE_END)
        with closing(cluster.reader(topic, None)) as reader:
            for partition, start in sorted(starts.items()):
                for records in _read(reader, partition, start, ends[partition]):
                    if (kept := records if whole else _select(records, in_range)).values:
                        yield kept


def read_offsets(
    kafka: KafkaConfig, topic: str, wanted: Mapping[int, Collection[int]]
) -> Iterator[Records]:
    """The records at these offsets of each partition, where the topic still has them."""
    with closing(connect(kafka)) as cluster:
        partitions = range(require_topic(cluster, topic, "READ"))
        firsts = cluster.offsets(topic, partitions, Edge.FIRST)
        ends = cluster.offsets(topic, partitions, Edge.STABLE_END)
        with closing(cluster.reader(topic, None)) as reader:
            for partition in sorted(wanted.keys() & partitions):
                start = max(min(wanted[partition]), firsts[partition])
                end = min(max(wanted[partition]) + 1, ends[partition])
                for records in _read(reader, partition, start, end):
                    yield _select(records, lambda record: record.offset in wanted[record.partition])


def _read(reader: Reader, partition: int, position: int, end: int) -> Iterator[Records]:
    if position < end:
        reader.assign(partition, position)
    deadline = time.monotonic() + _STALL_SECONDS
    while position < end:
        records = reader.poll(0.1)
        reached = reader.positions().get(partition, position)
        if reached > position:
            yield records if reached <= end else _select(records, lambda each: each.offset < end)
            position, deadline = reached, time.monotonic() + _STALL_SECONDS
        elif time.monotonic() > deadline:
            raise UnavailableError(
                f"Kafka has sent nothing from partition {partition} for {_STALL_SECONDS} s, "
                f"at offset {position} of {end}."
            )


def _select(records: Records, keep: Callable[[Record], bool]) -> Records:
    rows = [row for row in range(len(records.values)) if keep(records.record(row))]
    return Selection(records, rows)
