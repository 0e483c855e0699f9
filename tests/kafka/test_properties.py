"""Client properties: which are refused, and that their values stay hidden."""

import pytest
from rich.pretty import pretty_repr

from streamscore.errors import UserError
from streamscore.kafka.connecting import connect
from streamscore.kafka.history import read_range
from streamscore.kafka.records import Outgoing
from streamscore.kafka.sending import open_sender
from tests.support.deliveries import CLIENTS, delivering, kafka_config, poll_values

PORTABLE = {
    "acks": "all",
    "batch.size": 100_000,
    "client.dns.lookup": "use_all_dns_ips",
    "client.id": "scorer",
    "client.rack": "a",
    "compression.type": "zstd",
    "connections.max.idle.ms": 200_000,
    "delivery.timeout.ms": 60_000,
    "enable.auto.commit": False,
    "fetch.max.bytes": 2_000_000,
    "fetch.max.wait.ms": 100,
    "fetch.min.bytes": 1,
    "group.instance.id": "worker-0",
    "group.protocol": "classic",
    "heartbeat.interval.ms": 1000,
    "linger.ms": 1,
    "max.in.flight.requests.per.connection": 5,
    "max.partition.fetch.bytes": 500_000,
    "max.poll.interval.ms": 100_000,
    "metadata.max.age.ms": 10_000,
    "partition.assignment.strategy": "roundrobin",
    "reconnect.backoff.max.ms": 2000,
    "reconnect.backoff.ms": 20,
    "request.timeout.ms": 20_000,
    "retry.backoff.ms": 20,
    "session.timeout.ms": 20_000,
}


@pytest.mark.parametrize("client", CLIENTS)
def test_the_same_properties_work_on_each_client(broker, client):
    kafka = kafka_config(broker.settings(1, client=client, properties=PORTABLE))
    with open_sender(kafka, kafka.topics.events) as send:
        send([Outgoing(kafka.topics.events, None, b"event")])
    with delivering(kafka) as delivery:
        assert poll_values(delivery, 1) == [b"event"]
    assert [each.values for each in read_range(kafka, kafka.topics.events)] == [[b"event"]]


def test_both_clients_send_a_key_to_the_same_partition(broker):
    settings, keys = broker.settings(5), [b"key %d" % number for number in range(30)]
    topic = settings["topics"]["alerts"]
    for client in CLIENTS:
        with open_sender(kafka_config(settings | {"client": client}), topic) as send:
            send([Outgoing(topic, key, b"") for key in keys])
    assert len({(each.key(), each.partition()) for each in broker.read(topic, 60)}) == len(keys)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("enable.auto.commit", True),
        ("acks", 1),
        ("topic.request.required.acks", 0),
        ("enable.idempotence", "false"),
        ("isolation.level", "read_uncommitted"),
        ("check.crcs", False),
        ("transactional.id", "shared"),
        ("group.id", "other"),
        ("auto.offset.reset", "none"),
        ("ssl.ca.location", "ignored-without-a-protocol.pem"),
        ("sasl.username", "ignored-without-a-protocol"),
    ],
)
def test_a_property_that_would_break_the_promise_is_refused(name, value):
    with pytest.raises(UserError, match=f"`{name}`"):
        kafka_config({"properties": {name: value}})


def test_exactly_once_on_kafka_python_is_refused_with_the_reason():
    with pytest.raises(UserError, match="aborted transaction's offsets"):
        kafka_config({"client": "kafka-python", "delivery": "exactly-once"})


def test_one_topic_cannot_be_both_input_and_output():
    with pytest.raises(UserError, match="name of its own"):
        kafka_config({"topics": {"alerts": "events"}})


@pytest.mark.parametrize("client", CLIENTS)
def test_a_misspelt_property_is_named_without_its_value(client):
    with pytest.raises(UserError, match="pasword") as raised:
        connect(kafka_config({"client": client, "properties": {"pasword": "hunter2"}}))
    assert "hunter2" not in str(raised.value)


def test_printed_settings_hold_no_secret():
    properties = {"security.protocol": "SASL_SSL", "sasl.password": "hunter2"}
    schema = {"registry": "https://me:hunter2@registry", "registry_properties": {"a": "hunter2"}}
    kafka = kafka_config({"properties": properties, "schema": schema})
    assert "hunter2" not in f"{kafka} {kafka!r} {pretty_repr(kafka)}"
    assert "streamscore" in repr(kafka)
