"""Driving a `Delivery` by hand, on each client and promise."""

import threading

from streamscore.config import parse_config
from streamscore.kafka.records import Outgoing
from streamscore.stream.delivery import open_delivery
from tests.support.waiting import eventually

CLIENTS = ("librdkafka", "kafka-python")
MODES = {
    "librdkafka": {"client": "librdkafka"},
    "kafka-python": {"client": "kafka-python"},
    "exactly-once": {"delivery": "exactly-once"},
}
QUICK = {"heartbeat.interval.ms": 200, "metadata.max.age.ms": 500, "fetch.max.wait.ms": 50}
REBALANCING = {
    "eager": QUICK,
    "cooperative": QUICK | {"partition.assignment.strategy": "cooperative-sticky"},
    "kip-848": {"group.protocol": "consumer", "fetch.max.wait.ms": 50},
}


def kafka_config(settings):
    return parse_config({"kafka": settings}).kafka


def delivering(kafka, stop=None):
    """A delivery from the events topic to the alerts topic."""
    return open_delivery(
        kafka,
        group=kafka.group,
        source=kafka.topics.events,
        outputs=(kafka.topics.alerts,),
        stop=stop or threading.Event(),
    )


def poll_until(delivery, condition, commit=True):
    """Poll until `condition(rows)` holds. A row is a record with its headers."""
    rows = []

    def turn():
        records = delivery.poll()
        for row, value in enumerate(records.values):
            assert records.record(row).value == value
            rows.append((records.record(row), list(records.headers(row))))
        assert list(records.keys()) == [
            each.key for each, _ in rows[len(rows) - len(records.values) :]
        ]
        if commit:
            delivery.commit()
        return condition(rows)

    eventually(turn, "the delivery")
    return rows


def poll_values(delivery, count, commit=True):
    rows = poll_until(delivery, lambda rows: len(rows) >= count, commit)
    return [record.value for record, _ in rows]


def copy_until(delivery, kafka, condition):
    """Copy events to the alerts topic, cut to fit as a service would cut them."""

    def turn():
        limit = delivery.max_message_bytes
        values = delivery.poll().values
        delivery.publish([Outgoing(kafka.topics.alerts, None, value[:limit]) for value in values])
        delivery.commit()
        return condition()

    eventually(turn, "the copy")


def numbered(start, stop):
    return [b"%d" % number for number in range(start, stop)]
