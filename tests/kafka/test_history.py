"""Reading a topic's past, on both clients."""

import pytest

from streamscore.errors import UserError
from streamscore.kafka.history import read_offsets, read_range
from tests.support.deliveries import CLIENTS, kafka_config, numbered


@pytest.fixture(params=CLIENTS)
def kafka(broker, request):
    return kafka_config(broker.settings(partitions=3, client=request.param))


def values(batches):
    return [value for records in batches for value in records.values]


def test_a_topic_is_read_partition_by_partition_without_a_commit(broker, kafka):
    topic = kafka.topics.events
    broker.produce(topic, numbered(0, 6))
    broker.produce_transaction(topic, [b"aborted"] * 3, commit=False)
    assert values(read_range(kafka, topic)) == [b"0", b"3", b"1", b"4", b"2", b"5"]
    assert broker.committed(kafka.group, topic) == {}


def test_a_range_holds_every_record_of_its_time_even_out_of_order(broker, kafka):
    topic = kafka.topics.events
    for time_ms in (100, 200, 900, 150, 299, 300):
        broker.produce(
            topic, [b"%d" % time_ms], key=b"%d" % time_ms, partition=0, timestamp=time_ms
        )
    batches = list(read_range(kafka, topic, 200, 300))
    assert values(batches) == [b"200", b"299"]
    assert [key for records in batches for key in records.keys()] == [b"200", b"299"]  # noqa: SIM118
    assert values(read_range(kafka, topic, 1000, None)) == []


def test_records_that_arrive_during_the_read_are_left_out(broker, kafka):
    topic = kafka.topics.events
    broker.produce(topic, numbered(0, 3))
    batches = read_range(kafka, topic)
    first = next(batches)
    broker.produce(topic, numbered(3, 9))
    assert values([first, *batches]) == numbered(0, 3)


def test_chosen_offsets_are_read_where_they_still_exist(broker, kafka):
    topic = kafka.topics.events
    broker.produce(topic, numbered(0, 10), partition=1)
    broker.delete_records(topic, 1, before=3)
    assert values(read_offsets(kafka, topic, {1: {1, 4, 7, 50}, 9: {0}})) == [b"4", b"7"]


def test_a_missing_topic_is_named(kafka):
    with pytest.raises(UserError, match="'absent' does not exist"):
        list(read_range(kafka, "absent"))
