"""Whether the cost of an event holds when two workers share a topic."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.contenders import OURS, Contenders
from benchmarks.serve import PARTITIONS
from benchmarks.tables import print_table
from benchmarks.workloads import WORKLOADS
from tests.support.broker import open_broker
from tests.support.waiting import eventually


def cpu_seconds(broker, contenders: Contenders, payloads: list[bytes], workers: int) -> list[float]:
    """Each worker's, for a backlog that appears at once when a transaction commits."""
    kafka = broker.settings(PARTITIONS)
    group, topic = kafka["group"], kafka["topics"]["events"]

    def shared() -> bool:
        members = broker.admin.describe_consumer_groups([group])[group].result().members
        return sum(bool(each.assignment.topic_partitions) for each in members) == workers

    with ExitStack() as stack:
        running = [stack.enter_context(contenders.running(OURS, kafka)) for _ in range(workers)]
        eventually(shared, "the partitions to be shared out")
        producer = broker.producer({"transactional.id": group, "queue.buffering.max.messages": 0})
        producer.init_transactions()
        producer.begin_transaction()
        for row, payload in enumerate(payloads):
            producer.produce(topic, payload, partition=row % PARTITIONS)
        producer.flush()
        before = [sum(process.cpu_times()[:2]) for process in running]
        producer.commit_transaction()
        broker.wait_until_consumed(group, topic)
        return [sum(each.cpu_times()[:2]) - was for each, was in zip(running, before, strict=True)]


def measure(broker, folder: Path):
    workload = WORKLOADS["json"]
    contenders = Contenders(workload, folder)
    payloads = list(workload.payloads(workload.events, folder))
    for workers in (1, 2):
        spent = cpu_seconds(broker, contenders, payloads, workers)
        each = ", ".join(f"{seconds:.2f}" for seconds in spent)
        yield workers, each, f"{sum(spent) / len(payloads) * 1e6:.2f}"


if __name__ == "__main__":
    with open_broker(benchmark=True) as running, tempfile.TemporaryDirectory() as scratch:
        headings = ["Workers", "CPU seconds of each", "CPU µs/event"]
        print_table("Sharing a topic", headings, measure(running, Path(scratch)))
