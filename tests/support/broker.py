"""Real Apache Kafka for tests and benchmarks, and an independent way to write to and read it."""

import json
import os
import uuid
from contextlib import closing, contextmanager

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
    NewTopic,
)

from tests.support.docker_kafka import docker_address, docker_runs
from tests.support.java_kafka import FULL_JVM, LIGHT_JVM, java_nodes
from tests.support.waiting import eventually


@contextmanager
def open_broker(*, benchmark=False):
    """The cluster at STREAMSCORE_TEST_KAFKA, else one in Docker, else one on Java."""
    if address := os.environ.get("STREAMSCORE_TEST_KAFKA"):
        yield Broker(address).ready()
    elif docker_runs():
        with docker_address() as address:
            yield Broker(address).ready()
    else:
        with own_broker(jvm=FULL_JVM if benchmark else LIGHT_JVM) as broker:
            yield broker


@contextmanager
def own_broker(count=1, **options):
    """A cluster whose `nodes` the test may stop and start."""
    with java_nodes(count, **options) as nodes:
        yield Broker(",".join(node.addresses["PLAINTEXT"] for node in nodes), nodes).ready()


def unique(name):
    return f"{name}-{uuid.uuid4().hex[:8]}"


class Broker:
    def __init__(self, address, nodes=()):
        self.address = address
        self.nodes = nodes
        self._client = {
            "bootstrap.servers": address,
            "log_level": 0,
            "reconnect.backoff.max.ms": 200,
        }
        self.admin = AdminClient(self._client)

    def ready(self):
        """An open port is not enough: wait until the group coordinator answers."""
        eventually(lambda: len(self._metadata().brokers) >= len(self.nodes), "the brokers")
        self.committed(unique("probe"), self.create_topic("probe", partitions=1))
        return self

    def create_topic(self, name="topic", partitions=3, config=None):
        """Create a topic whose name begins with `name`, and return the whole name."""
        topic = unique(name)
        self._create([NewTopic(topic, partitions, config=config or {})])
        return topic

    def settings(self, partitions=3, **overrides):
        """A config's `kafka` section, with a new group and new topics."""
        topics = {kind: unique(kind) for kind in ("events", "alerts", "dead_letters", "incidents")}
        self._create([NewTopic(topic, partitions) for topic in topics.values()])
        section = {"bootstrap_servers": self.address, "group": unique("group"), "topics": topics}
        return section | overrides

    def configure(self, topic, config):
        entries = [
            ConfigEntry(name, str(value), incremental_operation=AlterConfigOpType.SET)
            for name, value in config.items()
        ]
        resource = ConfigResource("topic", topic, incremental_configs=entries)
        self.admin.incremental_alter_configs([resource])[resource].result()

        def applied():
            found = self.admin.describe_configs([resource])[resource].result()
            return all(found[name].value == str(value) for name, value in config.items())

        eventually(applied, f"the config of {topic}")

    def add_partitions(self, topic, total):
        self.admin.create_partitions([NewPartitions(topic, total)])[topic].result()
        eventually(lambda: len(self.partitions(topic)) == total, f"partitions of {topic}")

    def delete_records(self, topic, partition, before):
        for done in self.admin.delete_records([TopicPartition(topic, partition, before)]).values():
            done.result()

    def produce_transaction(self, topic, values, *, commit):
        """Write to every partition in turn, then commit or abort."""
        producer = self.producer({"transactional.id": unique("writer"), "retry.backoff.ms": 10})
        producer.init_transactions()
        producer.begin_transaction()
        self._write(producer, topic, values, {})
        (producer.commit_transaction if commit else producer.abort_transaction)()

    def producer(self, properties=None):
        return Producer(self._client | {"enable.idempotence": True} | (properties or {}))

    def consumer(self, group="reader", properties=None):
        own = {"group.id": group, "enable.auto.commit": False, "fetch.wait.max.ms": 20}
        return Consumer(self._client | own | (properties or {}))

    def produce(self, topic, values, *, properties=None, **fields):
        """Write bytes, None (a tombstone) or dicts (as JSON), spread over the partitions in turn.

        `fields` go to every `Producer.produce` call: key, headers, partition, timestamp.
        """
        failures = []
        reporting = {
            "delivery.report.only.error": True,
            "on_delivery": lambda error, _: failures.append(error),
        }
        producer = self.producer(reporting | (properties or {}))
        self._write(producer, topic, values, fields)
        assert not failures, failures[0]

    def read(self, topic, at_least=0):
        """Every committed message of a topic, once there are `at_least` that many."""
        found, ended = [], set()
        partitions = self.partitions(topic)

        def has_all():
            while messages := consumer.consume(10_000, 0.02):
                for message in messages:
                    if not message.error():
                        found.append(message)
                        ended.discard(message.partition())
                    elif message.error().code() == KafkaError._PARTITION_EOF:
                        ended.add(message.partition())
            return len(ended) == len(partitions) and len(found) >= at_least

        with closing(self.consumer(properties={"enable.partition.eof": True})) as consumer:
            consumer.assign([TopicPartition(topic, n, OFFSET_BEGINNING) for n in partitions])
            eventually(has_all, f"{at_least} messages in {topic}")
        return found

    def read_json(self, topic, at_least=0):
        return [json.loads(message.value()) for message in self.read(topic, at_least)]

    def partitions(self, topic):
        """The partitions that have a leader."""
        known = self._metadata(topic).topics[topic].partitions
        return [number for number, partition in known.items() if partition.leader >= 0]

    def is_in_sync(self):
        for node in self.nodes:
            assert node.process.poll() is None, f"node {node.number} died:\n{node.log()[-3000:]}"
        topics = self._metadata().topics.values()
        partitions = [each for topic in topics for each in topic.partitions.values()]
        return all(len(each.isrs) == len(self.nodes) for each in partitions)

    def committed(self, group, topic):
        """The group's committed offset for each partition that has one."""
        wanted = [TopicPartition(topic, number) for number in self.partitions(topic)]
        found = self._ask(lambda consumer: consumer.committed(wanted, 5), group)
        return {each.partition: each.offset for each in found if each.offset >= 0}

    def ends(self, topic, isolation="read_committed"):
        wanted = [TopicPartition(topic, number, -1) for number in self.partitions(topic)]
        level = {"isolation.level": isolation}
        found = self._ask(lambda consumer: consumer.offsets_for_times(wanted, 5), "reader", level)
        return {each.partition: each.offset for each in found}

    def has_open_transaction(self, topic):
        return self.ends(topic) != self.ends(topic, "read_uncommitted")

    def lag(self, group, topic):
        committed = self.committed(group, topic)
        return sum(end - committed.get(number, 0) for number, end in self.ends(topic).items())

    def wait_until_consumed(self, group, topic):
        eventually(lambda: self.lag(group, topic) == 0, f"{group} to commit all of {topic}")

    def _ask(self, question, group, properties=None):
        def attempt():  # with a new consumer, since an old one may hold on to a dead leader
            with closing(self.consumer(group, properties)) as consumer:
                return question(consumer)

        return _retrying(attempt)

    def _create(self, topics):
        for done in self.admin.create_topics(topics).values():
            done.result()
        eventually(
            lambda: all(len(self.partitions(new.topic)) == new.num_partitions for new in topics),
            "new topics",
        )

    def _write(self, producer, topic, values, fields):
        partitions = len(self.partitions(topic))
        producer.list_topics(topic, timeout=60)
        for row, value in enumerate(values):
            payload = json.dumps(value).encode() if isinstance(value, dict) else value
            producer.produce(topic, payload, **({"partition": row % partitions} | fields))
            if row % 20_000 == 19_999:
                producer.flush()
        assert producer.flush(120) == 0

    def _metadata(self, topic=None):
        return _retrying(lambda: self.admin.list_topics(topic, timeout=2))


def _retrying(call):
    def attempt():
        try:
            return [call()]
        except KafkaException:
            return None

    return eventually(attempt, "the broker to answer")[0]
