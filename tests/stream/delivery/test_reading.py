"""What a delivery reads, on each client."""

import logging

import pytest
from msgspec.structs import replace

from streamscore.kafka.records import Checkpoint, Record
from tests.support.deliveries import (
    CLIENTS,
    QUICK,
    REBALANCING,
    delivering,
    kafka_config,
    numbered,
    poll_until,
    poll_values,
)
from tests.support.waiting import eventually


@pytest.fixture(params=CLIENTS)
def mode(request):
    return {"client": request.param}


def caught_up(delivery):
    return lambda _: delivery.status.lag and not any(delivery.status.lag.values())


def test_records_arrive_as_they_were_written(broker, kafka):
    topic, large = kafka.topics.events, b"x" * 200_000
    headers = [("twice", b"1"), ("twice", None)]
    broker.produce(topic, [b"first", b"", None, large], key=b"k", headers=headers, timestamp=1234)
    broker.produce(topic, [None], timestamp=5)
    with delivering(kafka) as delivery:
        rows = poll_until(delivery, lambda rows: len(rows) >= 5)
    assert rows == [
        (Record(topic, 0, 0, 1234, b"k", b"first"), headers),
        (Record(topic, 0, 1, 1234, b"k", b""), headers),
        (Record(topic, 0, 2, 1234, b"k", None), headers),
        (Record(topic, 0, 3, 1234, b"k", large), headers),
        (Record(topic, 0, 4, 5, None, None), []),
    ]


def test_a_header_name_that_is_not_utf8_harms_no_record(broker, kafka):
    broker.produce(kafka.topics.events, [b"odd"], headers=[(b"\xff\xfe", b"value")])
    broker.produce(kafka.topics.events, [b"next"])
    with delivering(kafka) as delivery:
        assert poll_values(delivery, 2) == [b"odd", b"next"]


def test_all_four_codecs_are_read(broker, kafka):
    values = [value * 50 for value in numbered(0, 200)]
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        broker.produce(kafka.topics.events, values, properties={"compression.type": codec})
    with delivering(kafka) as delivery:
        assert poll_values(delivery, 800) == values * 4


def test_aborted_input_is_not_read_and_the_lag_still_reaches_zero(broker, kafka):
    topic = kafka.topics.events
    broker.produce_transaction(topic, [b"aborted"] * 5, commit=False)
    broker.produce_transaction(topic, [b"kept"] * 5, commit=True)
    broker.produce_transaction(topic, [b"aborted"] * 5, commit=False)
    eventually(lambda: broker.ends(topic) == {0: 18}, "the last marker")
    with delivering(kafka) as delivery:
        rows = poll_until(delivery, caught_up(delivery))
    assert [record.value for record, _ in rows] == [b"kept"] * 5
    assert broker.committed(kafka.group, topic) == {0: 18}


def test_a_committed_offset_that_was_compacted_away_is_no_loss(broker, kafka):
    topic = kafka.topics.events
    compact = {"cleanup.policy": "compact", "segment.ms": 1, "min.cleanable.dirty.ratio": 0.0}
    broker.configure(topic, compact)
    broker.produce(topic, numbered(0, 3), key=b"same", timestamp=1000)
    with delivering(kafka) as delivery:
        poll_values(delivery, 3)
    broker.produce(topic, numbered(3, 10), key=b"same", timestamp=2000)
    broker.produce(topic, [b"last"], key=b"other", timestamp=3000)
    eventually(lambda: len(broker.read(topic)) == 2, "compaction")
    with delivering(kafka) as delivery:
        rows = poll_until(delivery, caught_up(delivery))
        assert delivery.status.offsets_lost == 0
    assert [record.value for record, _ in rows] == [b"9", b"last"]


def test_offsets_deleted_between_runs_are_counted_and_logged(broker, kafka, caplog):
    broker.produce(kafka.topics.events, numbered(0, 3))
    with delivering(kafka) as delivery:
        poll_values(delivery, 3)
    broker.produce(kafka.topics.events, numbered(3, 10))
    broker.delete_records(kafka.topics.events, 0, before=8)
    with delivering(kafka) as delivery:
        assert poll_values(delivery, 2) == [b"8", b"9"]
        assert delivery.status.offsets_lost == 5
    [error] = [entry for entry in caplog.records if entry.levelno == logging.ERROR]
    assert "5 offsets" in error.message


def test_offsets_deleted_under_a_running_reader_are_counted(broker, kafka):
    topic = kafka.topics.events
    # Each record is fetched alone, and little is fetched ahead.
    slow = {"max.partition.fetch.bytes": 1}
    if kafka.client == "librdkafka":
        slow |= {"max.poll.records": 1}
    broker.produce(topic, numbered(0, 200), properties={"batch.num.messages": 1})
    with delivering(replace(kafka, properties=QUICK | slow)) as delivery:
        read = poll_values(delivery, 1)
        broker.delete_records(topic, 0, before=198)
        rows = poll_until(delivery, lambda rows: rows and rows[-1][0].offset == 199)
        assert 0 < delivery.status.offsets_lost == 200 - len(read) - len(rows)


def test_a_commit_beyond_the_end_of_a_recreated_topic_restarts_it(broker, kafka, caplog):
    with delivering(kafka) as delivery:
        poll_until(delivery, lambda _: delivery.positions)
        assert delivery.commit({0: Checkpoint(1000, "stale")})
    broker.produce(kafka.topics.events, numbered(0, 3))
    with delivering(kafka) as delivery:
        assert poll_values(delivery, 3) == numbered(0, 3)
    assert "recreated" in caplog.text


def test_a_new_group_can_start_at_the_end_and_skips_nothing_after_that(broker, kafka):
    kafka = replace(kafka, properties=QUICK | {"auto.offset.reset": "latest"})
    broker.produce(kafka.topics.events, [b"old"])
    with delivering(kafka) as delivery:
        assert poll_until(delivery, lambda _: delivery.positions) == []
    broker.produce(kafka.topics.events, [b"while stopped"])
    with delivering(kafka) as delivery:
        assert poll_values(delivery, 1) == [b"while stopped"]


def test_an_added_partition_is_read_from_its_start(broker, kafka):
    with delivering(kafka) as delivery:
        poll_until(delivery, lambda _: delivery.positions)
        broker.add_partitions(kafka.topics.events, 2)
        broker.produce(kafka.topics.events, numbered(0, 3), partition=1)
        assert poll_values(delivery, 3) == numbered(0, 3)
        assert delivery.status.partitions == (0, 1)


def test_the_lag_grows_while_nothing_is_polled(broker, kafka):
    with delivering(kafka) as delivery:
        assert not delivery.status.joined
        poll_until(delivery, caught_up(delivery))
        broker.produce(kafka.topics.events, numbered(0, 7))
        eventually(lambda: delivery.status.lag == {0: 7}, "the lag")
        assert delivery.status.joined
        assert delivery.status.broker_reachable


@pytest.mark.parametrize("rebalancing", REBALANCING)
def test_a_worker_with_no_partition_has_still_joined(broker, rebalancing):
    kafka = kafka_config(broker.settings(partitions=1, properties=REBALANCING[rebalancing]))
    with delivering(kafka) as first, delivering(kafka) as second:
        poll_until(first, lambda _: first.positions)
        poll_until(second, lambda _: not first.poll().values and second.status.joined)
        assert len(first.status.partitions + second.status.partitions) <= 1
