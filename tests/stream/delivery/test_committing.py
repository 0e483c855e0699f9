"""What a delivery writes and commits, on each client and promise."""

import pytest
from confluent_kafka import Consumer, KafkaError, KafkaException
from msgspec.structs import replace

from streamscore.errors import StreamscoreError, UserError
from streamscore.kafka.librdkafka import reader as librdkafka
from streamscore.kafka.records import Checkpoint, Outgoing
from streamscore.stream.delivery import Changes
from tests.support.broker import unique
from tests.support.deliveries import (
    QUICK,
    copy_until,
    delivering,
    kafka_config,
    numbered,
    poll_until,
    poll_values,
)


def fail_a_write(broker, kafka, delivery):
    broker.configure(kafka.topics.alerts, {"max.message.bytes": 3000})
    delivery.publish([Outgoing(kafka.topics.alerts, None, b"x" * 50_000)])
    assert not delivery.commit()


def test_what_was_polled_but_not_committed_is_read_again(broker, kafka):
    broker.produce(kafka.topics.events, numbered(0, 3))
    with delivering(kafka) as delivery:
        poll_values(delivery, 3)
        broker.produce(kafka.topics.events, numbered(3, 6))
        poll_values(delivery, 3, commit=False)
    with delivering(kafka) as delivery:
        assert poll_values(delivery, 3) == numbered(3, 6)


def test_an_earlier_checkpoint_and_its_note_reach_the_next_owner(broker, kafka):
    broker.produce(kafka.topics.events, numbered(0, 10))
    with delivering(kafka) as delivery:
        poll_values(delivery, 10, commit=False)
        assert delivery.positions == {0: 10}
        assert delivery.commit({0: Checkpoint(4, "größe=1"), 99: Checkpoint(1)})
    with delivering(kafka) as delivery:
        early = poll_until(delivery, lambda _: delivery.changes.assigned, commit=False)
        assert delivery.changes == Changes(assigned={0: Checkpoint(4, "größe=1")})
        late = poll_values(delivery, 6 - len(early), commit=False)
    assert [record.value for record, _ in early] + late == numbered(4, 10)


def test_messages_published_while_idle_are_delivered_as_given(broker, kafka):
    with delivering(kafka) as delivery:
        poll_until(delivery, lambda _: delivery.positions)
        delivery.publish([Outgoing(kafka.topics.alerts, b"key", b"value", [("name", b"text")])])
        assert delivery.commit()
    [message] = broker.read(kafka.topics.alerts, 1)
    assert (message.key(), message.value()) == (b"key", b"value")
    assert message.headers() == [("name", b"text")]


def test_a_worker_without_partitions_writes_nothing(broker, kafka):
    with delivering(kafka) as delivery:
        delivery.publish([Outgoing(kafka.topics.alerts, None, b"no offsets would fence this")])
        assert not delivery.commit()
    assert broker.read(kafka.topics.alerts) == []


def test_messages_of_the_stated_size_fit_a_small_topic(broker, kafka):
    broker.configure(kafka.topics.alerts, {"max.message.bytes": 3000})
    with delivering(kafka) as delivery:
        poll_until(delivery, lambda _: delivery.positions)
        limit = delivery.max_message_bytes
        sizes = [*range(limit - 20, limit + 1), *[100] * 200]
        delivery.publish([Outgoing(kafka.topics.alerts, None, b"x" * size) for size in sizes])
        assert delivery.commit()
    assert 2800 < limit < 3000
    assert [len(message) for message in broker.read(kafka.topics.alerts, len(sizes))] == sizes


def test_a_limit_lowered_in_mid_run_brings_the_batch_back_to_be_made_smaller(broker, kafka):
    topics = kafka.topics
    with delivering(kafka) as delivery:
        broker.configure(topics.alerts, {"max.message.bytes": 3000})
        broker.produce(topics.events, [b"before", b"x" * 50_000, b"after"])
        copy_until(delivery, kafka, lambda: broker.lag(kafka.group, topics.events) == 0)
        expected = [b"before", b"x" * delivery.max_message_bytes, b"after"]
    written = [message.value() for message in broker.read(topics.alerts, 3)]
    assert set(written) == set(expected)
    assert kafka.delivery == "at-least-once" or written == expected


def test_after_a_rewind_no_commit_passes_what_must_be_read_again(broker, kafka):
    topics = kafka.topics
    broker.produce(topics.events, numbered(0, 5))
    with delivering(kafka) as delivery:
        poll_values(delivery, 5, commit=False)
        fail_a_write(broker, kafka, delivery)
        delivery.commit()
        assert broker.committed(kafka.group, topics.events) == {}
        polled = len(delivery.poll().values)
        assert delivery.changes == Changes(frozenset({0}), {0: Checkpoint(0)})
        assert delivery.positions == {0: polled}


def test_a_group_that_began_at_the_end_reads_a_failed_first_batch_again(broker, kafka):
    broker.produce(kafka.topics.events, [b"old"])
    with delivering(replace(kafka, properties=QUICK | {"auto.offset.reset": "latest"})) as delivery:
        poll_until(delivery, lambda _: delivery.positions, commit=False)
        broker.produce(kafka.topics.events, [b"new"])
        assert poll_values(delivery, 1, commit=False) == [b"new"]
        fail_a_write(broker, kafka, delivery)
        broker.produce(kafka.topics.events, [b"newer"])
        assert poll_values(delivery, 1)[0] == b"new"


def test_a_reader_that_cannot_rewind_gives_nothing_until_it_has_rejoined(broker, monkeypatch):
    class Stubborn(Consumer):
        """As in mid-rebalance, when a seek fails and leaving the group is put off."""

        puts_off = False

        def seek(self, _):
            raise KafkaException(KafkaError(KafkaError._STATE))

        def unsubscribe(self):
            self.puts_off = True

        def subscribe(self, *arguments):
            if not self.puts_off:
                super().subscribe(*arguments)
            rejoins.append(lambda: self.rejoin(*arguments))

        def rejoin(self, *arguments):
            super().unsubscribe()
            super().subscribe(*arguments)

    rejoins = []
    monkeypatch.setattr(librdkafka, "Consumer", Stubborn)
    kafka = kafka_config(broker.settings(1, delivery="exactly-once", properties=QUICK))
    broker.produce(kafka.topics.events, [b"first"])
    with delivering(kafka) as delivery:
        poll_values(delivery, 1, commit=False)
        fail_a_write(broker, kafka, delivery)
        broker.produce(kafka.topics.events, [b"second"])
        assert not any(delivery.poll().values for _ in range(5))
        rejoins[-1]()
        assert poll_values(delivery, 2) == [b"first", b"second"]


@pytest.mark.parametrize(
    ("config", "value", "complaint"),
    [
        ({"max.message.bytes": 3000}, b"x" * 5000, "max.message.bytes"),
        ({"cleanup.policy": "compact"}, b"needs a key", "could not write to topic"),
    ],
    ids=["too large", "invalid"],
)
def test_output_that_can_never_be_written_stops_the_delivery_uncommitted(
    broker, kafka, config, value, complaint
):
    broker.configure(kafka.topics.alerts, config)
    broker.produce(kafka.topics.events, [b"event"])
    with delivering(kafka) as delivery:
        poll_values(delivery, 1, commit=False)
        delivery.publish([Outgoing(kafka.topics.alerts, None, value)])
        with pytest.raises(StreamscoreError, match=complaint):
            delivery.commit()
    assert broker.committed(kafka.group, kafka.topics.events) == {}


def test_a_worker_that_stalls_past_its_poll_interval_is_fenced_and_then_rejoins(broker, kafka):
    topics = kafka.topics
    hasty = replace(
        kafka, properties=QUICK | {"session.timeout.ms": 2000, "max.poll.interval.ms": 2000}
    )
    broker.produce(topics.events, [b"event"])
    with delivering(hasty) as stalled:
        poll_values(stalled, 1, commit=False)
        with delivering(kafka) as heir:
            copy_until(heir, kafka, lambda: broker.lag(kafka.group, topics.events) == 0)
        stalled.publish([Outgoing(topics.alerts, None, b"event")])
        assert not stalled.commit()
        broker.produce(topics.events, [b"next"])
        copy_until(stalled, kafka, lambda: broker.lag(kafka.group, topics.events) == 0)
    written = [message.value() for message in broker.read(topics.alerts, 2)]
    assert set(written) == {b"event", b"next"}
    assert kafka.delivery == "at-least-once" or len(written) == 2


def test_a_producer_fenced_in_mid_batch_is_replaced_and_writes_nothing_twice(broker):
    properties = QUICK | {"group.instance.id": "worker"}
    kafka = kafka_config(broker.settings(1, delivery="exactly-once", properties=properties))
    topics = kafka.topics
    broker.produce(topics.events, numbered(0, 500))
    with delivering(kafka) as delivery:
        broker.producer({"transactional.id": f"{kafka.group}-worker"}).init_transactions()
        copy_until(delivery, kafka, lambda: broker.lag(kafka.group, topics.events) == 0)
    assert [message.value() for message in broker.read(topics.alerts, 500)] == numbered(0, 500)


def test_a_missing_topic_stops_the_start_unless_topics_are_to_be_created(broker, kafka):
    kafka = replace(kafka, topics=replace(kafka.topics, alerts=unique("absent")))
    with (
        pytest.raises(UserError, match=f"'{kafka.topics.alerts}' does not exist"),
        delivering(kafka),
    ):
        pass
    with delivering(replace(kafka, create_topics=True)):
        assert broker.partitions(kafka.topics.alerts)
