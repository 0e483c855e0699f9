"""Time from an event being sent to its alert being appended by the broker, at steady rates."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.contenders import OURS, PEER, Contenders
from benchmarks.tables import print_table
from benchmarks.workloads import Workload
from tests.support.broker import open_broker

PARTITIONS = 6
SECONDS, WARM_UP_SECONDS = 15, 3
OUTLIERS_AT_RATE = {100: 0.3, 50_000: 0.002}  # enough alerts for a 99th percentile


def send_paced(broker, topic: str, payloads: list[bytes], rate: int) -> np.ndarray:
    """Send in slices a millisecond apart, and return when each event was sent."""
    producer = broker.producer({"linger.ms": 1})
    sent_at, sent, started = np.zeros(len(payloads)), 0, time.time()
    while sent < len(payloads):
        now = time.time()
        due = min(int((now - started) * rate), len(payloads))
        sent_at[sent:due] = now
        for payload in payloads[sent:due]:
            producer.produce(topic, payload)
        sent = due
        producer.poll(0)
        time.sleep(0.001)
    producer.flush()
    return sent_at


def latencies(broker, contenders: Contenders, name: str, payloads: list[bytes], rate: int):
    kafka = broker.settings(PARTITIONS)
    topics = kafka["topics"]
    topics["alerts"] = broker.create_topic("alerts", 1, {"message.timestamp.type": "LogAppendTime"})
    with contenders.running(name, kafka):
        broker.produce(topics["events"], payloads[:60])
        broker.wait_until_consumed(kafka["group"], topics["events"])
        sent_at = send_paced(broker, topics["events"], payloads, rate)
        broker.wait_until_consumed(kafka["group"], topics["events"])
    ids = np.array([alert["event"]["id"] for alert in broker.read_json(topics["alerts"])])
    appended = np.array([message.timestamp()[1] for message in broker.read(topics["alerts"])])
    # The broker rounds its timestamps down to the millisecond.
    return (appended + 0.5 - 1000 * sent_at[ids])[ids >= WARM_UP_SECONDS * rate]


def measure(broker):
    for rate, outliers in OUTLIERS_AT_RATE.items():
        workload = Workload(rate * (WARM_UP_SECONDS + SECONDS), outliers=outliers)
        with tempfile.TemporaryDirectory() as folder:
            contenders = Contenders(workload, Path(folder))
            payloads = list(workload.payloads(workload.events, Path(folder)))
            for name in (OURS, PEER):
                taken = latencies(broker, contenders, name, payloads, rate)
                median, tail = np.percentile(taken, [50, 99])
                yield f"{rate:,}", name, f"{len(taken):,}", f"{median:.1f}", f"{tail:.1f}"


if __name__ == "__main__":
    with open_broker(benchmark=True) as running:
        headings = ["Events/s", "Contender", "Alerts", "p50, ms", "p99, ms"]
        print_table("From event to alert", headings, measure(running))
