"""What is particular to the kafka-python adapter."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kafka.record.default_records import DefaultRecordBatch, DefaultRecordBatchBuilder

from streamscore.errors import UserError
from streamscore.kafka.connecting import connect
from streamscore.kafka.kafka_python.records import RecordBatch, RecordBatches
from streamscore.kafka.records import Record
from tests.support.deliveries import QUICK, kafka_config
from tests.support.waiting import eventually

# Each side of the sizes at which a varint grows.
SIZES = st.sampled_from([0, 1, 55, 62, 63, 64, 65, 8180, 8191, 8192, 8193, 20_000])
BYTES = st.none() | st.builds(bytes.__mul__, st.binary(min_size=1, max_size=1), SIZES)
WRITTEN = st.tuples(
    st.integers(1, 10_000),
    st.integers(0, 2**41),
    BYTES,
    BYTES,
    st.lists(st.tuples(st.text(max_size=3), BYTES), max_size=2),
)


@given(st.lists(WRITTEN, min_size=1, max_size=8), st.integers(0, 20_000))
def test_a_batch_is_read_back_as_the_library_wrote_it(written, first):
    builder, expected, offset = DefaultRecordBatchBuilder(2, 0, False, -1, -1, -1, 10**9), [], -1
    for gap, time_ms, key, value, headers in written:
        offset += gap
        builder.append(offset, time_ms, key, value, headers)
        if offset >= first:
            expected.append((Record("topic", 7, offset, time_ms, key, value), headers))
    data = bytes(builder.build()[DefaultRecordBatch.HEADER_STRUCT.size :])
    batch = RecordBatch(data, 7, 0, written[0][1], False, first)

    records = RecordBatches("topic", [batch, RecordBatch(b"", 7, 0, 0, False, 0), batch])

    rows = range(len(records.values))
    assert [(records.record(row), records.headers(row)) for row in rows] == expected * 2
    assert records.keys() == [record.key for record, _ in expected] * 2


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("group.protocol", "consumer"),
        ("queued.min.messages", 5),
        ("session.timeout.ms", "soon"),
        ("partition.assignment.strategy", "sticky"),
    ],
)
def test_a_property_that_it_cannot_honour_is_an_error(name, value):
    kafka = kafka_config({"client": "kafka-python", "properties": {name: value}})
    with pytest.raises(UserError, match=f"kafka-python can't honour `{name}"):
        connect(kafka)


class Owner:
    def __init__(self):
        self.partitions = set()

    def gain(self, partitions):
        self.partitions |= partitions
        return dict.fromkeys(partitions, 0)

    def lose(self, partitions):
        self.partitions -= partitions


def test_a_rebalance_for_a_new_partition_ends_even_if_it_outlasts_a_poll(broker):
    kafka = kafka_config(broker.settings(1, client="kafka-python", properties=QUICK))
    topic, owner = kafka.topics.events, Owner()

    def owns(partitions):
        for _ in range(500):
            reader.poll(0.0005)
        return owner.partitions == partitions

    with closing(connect(kafka)) as cluster, closing(cluster.reader(topic, kafka.group)) as reader:
        reader.subscribe(owner)
        eventually(lambda: owns({0}), "the first partition")
        broker.add_partitions(topic, 2)
        eventually(lambda: owns({0, 1}), "both partitions")
