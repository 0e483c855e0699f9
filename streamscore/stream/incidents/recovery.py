"""What earlier workers left on the incidents topic, which is the only store."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing

import msgspec

from streamscore.alerts.incidents.record import Incident, decode_incident
from streamscore.config.kafka import KafkaConfig
from streamscore.kafka.client import Edge
from streamscore.kafka.connecting import connect
from streamscore.kafka.history import read_range
from streamscore.kafka.records import Checkpoint
from streamscore.kafka.topics import require_topic


def incidents_to_resume(kafka: KafkaConfig, starts: Mapping[int, Checkpoint]) -> list[Incident]:
    """The latest record of each incident that is open, or holds alerts that will be read again."""
    latest: dict[str, Incident] = {}
    closed: set[str] = set()
    for record in _published(kafka):
        source = record.counted_to
        if source.topic != kafka.topics.alerts or source.partition not in starts:
            continue
        # A worker that was frozen may write an old record after its successor's newer ones.
        if record.id in closed:
            continue
        if record.status == "close":
            closed.add(record.id)
            latest[record.id] = record
            if source.offset < starts[source.partition].offset:
                del latest[record.id]
        elif record.alerts >= latest.get(record.id, record).alerts:
            latest[record.id] = record
    return list(latest.values())


def _published(kafka: KafkaConfig) -> Iterator[Incident]:
    if kafka.delivery == "exactly-once":
        _wait_for_open_transactions(kafka, kafka.topics.incidents)
    # All of it: an incident may have stayed open for longer than its alerts were kept.
    for records in read_range(kafka, kafka.topics.incidents):
        for value in filter(None, records.values):
            try:
                yield decode_incident(value)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                continue  # not ours, so it holds nothing to resume


def _wait_for_open_transactions(kafka: KafkaConfig, topic: str) -> None:
    """One that a dead worker left open hides all that the others have committed since."""
    with closing(connect(kafka)) as cluster:
        ends = cluster.offsets(topic, range(require_topic(cluster, topic, "READ")), Edge.END)
        while ends:
            stable = cluster.offsets(topic, list(ends), Edge.STABLE_END)
            if ends := {each: end for each, end in ends.items() if stable[each] < end}:
                time.sleep(0.2)
