from streamscore.kafka.embedded import embedded_cluster
from streamscore.kafka.history import read_range
from streamscore.kafka.records import Outgoing
from streamscore.kafka.sending import open_sender
from tests.support.deliveries import copy_until, delivering, numbered


def test_the_embedded_cluster_passes_the_checks_and_delivers():
    with embedded_cluster() as kafka:
        with open_sender(kafka, kafka.topics.events) as send:
            send([Outgoing(kafka.topics.events, b"key", value) for value in numbered(0, 20)])
        with delivering(kafka) as delivery:
            copy_until(delivery, kafka, lambda: sum(delivery.positions.values()) == 20)
        copied = [value for each in read_range(kafka, kafka.topics.alerts) for value in each.values]
    assert sorted(copied, key=int) == numbered(0, 20)
