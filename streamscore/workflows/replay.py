"""Publishing a file's rows, or dead letters, to the events topic."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from streamscore.config import Config
from streamscore.errors import UserError
from streamscore.events.fields import KAFKA_KEY
from streamscore.events.layout import Layout
from streamscore.events.sources import TopicRange, read_batches
from streamscore.kafka.client import TooLargeError
from streamscore.kafka.history import read_offsets, read_range
from streamscore.kafka.records import Outgoing, Records
from streamscore.kafka.sending import Send, open_sender
from streamscore.stream.dead_letters import HEADER_PREFIX, TRUNCATED

_SENDS_A_SECOND = 100


@dataclass
class Tally:
    sent: int = 0
    gone: int = 0
    """Dead letters that only point at a record which the events topic no longer has."""
    foreign: int = 0
    """Dead letters from another events topic, which shares the dead-letter topic."""


def replay(source: object, config: Config, rate: float | None = None) -> Tally:
    """`rate` is in events a second; without it they go as fast as Kafka takes them."""
    kafka, tally = config.require_kafka(), Tally()
    if isinstance(source, TopicRange):
        if source.topic == kafka.topics.events:
            raise UserError(f"Replaying {source.topic!r} into itself would double its events.")
        batches = _from_topic(source, tally)
    else:
        batches = _from_file(source, config)
    with open_sender(kafka, kafka.topics.events) as send:
        for messages in batches:
            try:
                _send_at(rate, send, messages)
            except TooLargeError as error:
                largest = max(range(len(messages)), key=lambda row: messages[row].size)
                raise UserError(
                    f"{error}. Event {tally.sent + largest + 1:,} takes "
                    f"{messages[largest].size:,} bytes: raise the topic's `max.message.bytes`, or "
                    "leave it out. Events before it may have been sent."
                ) from None
            tally.sent += len(messages)
    return tally


def _send_at(rate: float | None, send: Send, messages: Sequence[Outgoing]) -> None:
    if rate is None:
        send(messages)
        return
    started, sent = time.monotonic(), 0
    while sent < len(messages):
        due = int((time.monotonic() - started) * rate) + 1
        send(messages[sent:due])
        sent = min(due, len(messages))
        time.sleep(max(started + sent / rate - time.monotonic(), 1 / _SENDS_A_SECOND))


def _from_file(source: object, config: Config) -> Iterator[list[Outgoing]]:
    kafka, layout = config.require_kafka(), Layout(config.require_events())
    if kafka.format != "json":
        raise UserError(f"A file is replayed as JSON, but `kafka.format` is {kafka.format}.")
    keyed = (KAFKA_KEY,) if KAFKA_KEY in layout.paths else ()
    for chunk in read_batches(source, layout, config.files, also=keyed):
        payloads = chunk.payloads()
        keys = [chunk.also[KAFKA_KEY][row] if keyed else None for row in range(len(payloads))]
        yield [
            Outgoing(kafka.topics.events, None if key is None else key.encode(), payload)
            for key, payload in zip(keys, payloads, strict=True)
        ]


def _from_topic(source: TopicRange, tally: Tally) -> Iterator[list[Outgoing]]:
    """Records as they first were. A dead letter that was delivered twice is sent once."""
    events = source.kafka.topics.events
    seen: set[bytes | None] = set()
    pointers: list[dict[str, bytes | None]] = []
    for records in read_range(source.kafka, source.topic, source.since_ms, source.until_ms):
        whole = []
        for row in range(len(records.values)):
            labels = dict(records.headers(row))
            if labels.get(f"{HEADER_PREFIX}topic", events.encode()) != events.encode():
                tally.foreign += 1
                continue
            if identity := labels.get(f"{HEADER_PREFIX}id"):
                if identity in seen:
                    continue
                seen.add(identity)
            if TRUNCATED in labels:
                pointers.append(labels)
            elif records.values[row] is not None:
                whole.append(_original(records, row, events))
        yield whole
    tally.gone = len(pointers)
    for messages in _fetch_originals(source, pointers):
        tally.gone -= len(messages)
        yield messages


def _fetch_originals(
    source: TopicRange, pointers: list[dict[str, bytes | None]]
) -> Iterator[list[Outgoing]]:
    events = source.kafka.topics.events
    times: dict[int, dict[int, int]] = defaultdict(dict)
    for labels in pointers:
        partition, offset, time_ms = (
            int(labels[HEADER_PREFIX + name] or b"")
            for name in ("partition", "offset", "timestamp")
        )
        times[partition][offset] = time_ms
    for records in read_offsets(source.kafka, events, times) if times else ():
        found = enumerate(map(records.record, range(len(records.values))))
        yield [
            _original(records, row, events)
            for row, record in found
            # A recreated topic has other records at the same offsets.
            if record.timestamp_ms == times[record.partition][record.offset]
        ]


def _original(records: Records, row: int, topic: str) -> Outgoing:
    record = records.record(row)
    headers = [each for each in records.headers(row) if not each[0].startswith(HEADER_PREFIX)]
    return Outgoing(topic, record.key, record.value, headers)
