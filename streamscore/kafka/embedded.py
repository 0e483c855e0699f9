"""The cluster that is built into librdkafka, for the demo.

It listens on loopback, keeps the last 5 MB of each partition in memory, and has no real
transactions.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from confluent_kafka import Producer

from streamscore.config.kafka import KafkaConfig, Topics


@contextmanager
def embedded_cluster() -> Iterator[KafkaConfig]:
    """Yield the settings of a running cluster that has the default topics."""
    with Producer({"test.mock.num.brokers": 1, "log_level": 2}) as host:
        for topic in msgspec.structs.astuple(Topics()):
            cluster = host.list_topics(topic, timeout=30)  # asking about a topic creates it
        (broker,) = cluster.brokers.values()
        yield KafkaConfig(
            bootstrap_servers=f"{broker.host}:{broker.port}",
            # A classic group takes 3 s to form here, and a fetch always waits its full time.
            properties={"group.protocol": "consumer", "fetch.max.wait.ms": 20},
        )
