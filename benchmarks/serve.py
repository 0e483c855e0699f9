"""Drain one topic with `serve`, with Quix Streams + River, and with a loop that only reads.

    python -m benchmarks.serve [WORKLOAD ...]

Each contender also drains a tiny topic. That run's cost is its start-up, and is subtracted.
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from confluent_kafka import TopicPartition

from benchmarks.contenders import BARE, OURS, PEER, Contenders
from benchmarks.tables import print_table
from benchmarks.workloads import WORKLOADS, Workload
from tests.support.broker import open_broker

PARTITIONS = 6
TINY = 600
# The peer would take minutes to learn 10,000 keys; these rows compare `serve` with itself.
WITHOUT_PEER = {"10000-keys", "exactly-once"}


class Drain(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    published: int


def drain(broker, contenders: Contenders, name: str, topic: str) -> Drain:
    kafka = broker.settings(PARTITIONS)
    kafka["topics"]["events"] = topic
    ends = broker.ends(topic)
    partitions = [TopicPartition(topic, number) for number in ends]
    # Not read_committed, which would wait for each open transaction's offsets.
    watcher = broker.consumer(kafka["group"], {"isolation.level": "read_uncommitted"})
    with closing(watcher), contenders.running(name, kafka) as process:
        started = time.perf_counter()
        while process.poll() is None and any(
            each.offset < ends[each.partition] for each in watcher.committed(partitions)
        ):
            time.sleep(0.02)
        seconds, cpu = time.perf_counter() - started, sum(process.cpu_times()[:2])
        megabytes = process.memory_info().rss / 1e6
    outputs = (kafka["topics"][kind] for kind in ("alerts", "dead_letters"))
    return Drain(seconds, cpu, megabytes, sum(sum(broker.ends(t).values()) for t in outputs))


def rows(broker, title: str, workload: Workload, folder: Path):
    contenders = Contenders(workload, folder)
    tiny, full = (broker.create_topic("events", PARTITIONS) for _ in range(2))
    broker.produce(tiny, workload.payloads(TINY, folder))
    broker.produce(full, workload.payloads(workload.events + TINY, folder))
    drain(broker, contenders, OURS, tiny)  # fills the compiler's cache

    peer_cost = None
    for name in [OURS] if title in WITHOUT_PEER else [PEER, OURS, BARE]:
        start, whole = (drain(broker, contenders, name, topic) for topic in (tiny, full))
        cost = (whole.cpu_seconds - start.cpu_seconds) / workload.events
        peer_cost = cost if name == PEER else peer_cost
        yield (
            title,
            name,
            f"{workload.events / (whole.seconds - start.seconds):,.0f}",
            f"{cost * 1e6:.2f}",
            f"{peer_cost / cost:.1f}x" if peer_cost else "",
            f"{whole.published / workload.events:.2%}",
            f"{start.seconds:.1f}",
            f"{whole.megabytes:.0f}",
        )
    broker.admin.delete_topics([full])[full].result()


def measure(broker, titles):
    for title in titles:
        with tempfile.TemporaryDirectory() as folder:
            yield from rows(broker, title, WORKLOADS[title], Path(folder))


if __name__ == "__main__":
    headings = ["Workload", "Contender", "Events/s", "CPU µs/event", "To the peer"]
    headings += ["Published", "Start, s", "MB"]
    with open_broker(benchmark=True) as running:
        print_table("Draining a topic", headings, measure(running, sys.argv[1:] or WORKLOADS))
