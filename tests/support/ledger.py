"""Events with unique ids and known outcomes, and the check that every outcome was delivered."""

import json
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import numpy as np
from confluent_kafka import OFFSET_BEGINNING, TopicPartition

import streamscore
from streamscore.alerts.traffic import TrafficCounter
from streamscore.config.kafka import KafkaConfig
from streamscore.config.root import Config
from streamscore.stream.pipeline import build_pipeline
from tests.support.waiting import eventually

SIZES = {"normal": 100, "alerts": 1e9, "dead_letters": "unreadable"}
OUTPUTS = ("alerts", "dead_letters")


def save_ledger_model(folder):
    history = {"size": np.random.default_rng(0).normal(100, 10, 3000)}
    bundle = streamscore.train(history, features=["size"], seed=0)
    bundle.save(folder)
    # With a cold cache, every worker would compile the same code at once, and starve the brokers.
    build_pipeline(bundle, Config(kafka=KafkaConfig()), TrafficCounter(), lambda: True)


def outcome(number):
    return "dead_letters" if number % 20 == 1 else "alerts" if number % 5 == 0 else "normal"


class Ledger:
    def __init__(self, broker, kafka):
        self.broker = broker
        self.kafka = kafka
        self.topics = kafka["topics"]
        self.sent = 0
        self.watched = {kind: [] for kind in OUTPUTS}

    def events(self, count, **fields):
        """The next events. Whatever writes them, the ledger expects their outcomes."""
        numbers = range(self.sent, self.sent + count)
        self.sent += count
        return [{"n": number, "size": SIZES[outcome(number)], **fields} for number in numbers]

    @contextmanager
    def flowing(self, rate=400):
        """Send about `rate` events a second, so that a fault always lands under load."""
        failures = []
        reporting = {"on_delivery": lambda error, _: error and failures.append(error)}
        producer = self.broker.producer(reporting | {"message.timeout.ms": 0})
        partitions = len(self.broker.partitions(self.topics["events"]))

        def send():
            for event in self.events(rate // 40):
                # Compaction may take normal events, but never one that has an outcome.
                key = "normal" if outcome(event["n"]) == "normal" else str(event["n"])
                producer.produce(
                    self.topics["events"], json.dumps(event), key, event["n"] % partitions
                )
            producer.poll(0)
            time.sleep(1 / 40)

        with _repeating(send):
            yield
        assert producer.flush(120) == 0
        assert not failures

    @contextmanager
    def watching(self):
        """Read the output as it appears, as a pager would."""
        kinds = {self.topics[kind]: kind for kind in OUTPUTS}
        everything = [
            TopicPartition(topic, partition, OFFSET_BEGINNING)
            for topic in kinds
            for partition in self.broker.partitions(topic)
        ]

        def read():
            for message in reader.consume(10_000, 0.1):
                if not message.error():
                    self.watched[kinds[message.topic()]].append(message)

        with closing(self.broker.consumer()) as reader:
            reader.assign(everything)
            with _repeating(read):
                yield self

    def wait_for_alerts(self):
        """Wait until events that haven't been sent yet have raised alerts."""
        alerts, wanted = self.watched["alerts"], self.sent + 50
        eventually(
            lambda: any(_number("alerts", each) >= wanted for each in alerts[-200:]), "new alerts"
        )

    def check(self):
        """Nothing is missing or extra for either reader, nor twice under exactly-once."""
        self.broker.wait_until_consumed(self.kafka["group"], self.topics["events"])
        return sum(map(self._check, OUTPUTS))

    def _check(self, kind):
        topic = self.topics[kind]
        eventually(lambda: not self.broker.has_open_transaction(topic), "transactions to end")
        final = self.broker.read(topic)
        eventually(lambda: len(self.watched[kind]) >= len(final), "the concurrent reader")
        expected = {number for number in range(self.sent) if outcome(number) == kind}
        for messages in (list(self.watched[kind]), final):
            counts = Counter(_number(kind, message) for message in messages)
            assert not (missing := expected - counts.keys()), f"missing {kind}: {sorted(missing)}"
            assert not (extra := counts.keys() - expected), f"extra {kind}: {sorted(extra)}"
            ids = {_id(kind, message) for message in messages}
            assert len(ids) == len(expected), f"{kind} that repeat must repeat their id"
            if self.kafka.get("delivery") == "exactly-once":
                assert max(counts.values()) == 1, f"doubled {kind}: {counts.most_common(5)}"
                assert kind != "alerts" or _in_source_order(messages)
        return len(final) - len(expected)


def _number(kind, message):
    if kind == "alerts":
        return json.loads(message.value())["event"]["n"]
    # A dead letter may have been cut short.
    return int(message.value().partition(b",")[0].removeprefix(b'{"n":'))


def _id(kind, message):
    if kind == "alerts":
        return json.loads(message.value())["id"]
    return dict(message.headers())["streamscore.id"]


def _in_source_order(alerts):
    offsets = defaultdict(list)
    for message in alerts:
        source = json.loads(message.value())["source"]
        offsets[message.partition(), source["partition"]].append(source["offset"])
    return all(each == sorted(each) for each in offsets.values())


@contextmanager
def _repeating(step):
    done = threading.Event()

    def run():
        while not done.is_set():
            step()

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run)
        try:
            yield
        finally:
            done.set()
        running.result()
