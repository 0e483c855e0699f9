"""A stretch of a Kafka topic, read without joining a group or committing an offset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from streamscore.config.events import EventsConfig
from streamscore.config.kafka import KafkaConfig
from streamscore.events.batch import Batch
from streamscore.events.columns import Column
from streamscore.events.decoder import Decoder, open_decoder
from streamscore.events.fields import KAFKA_KEY
from streamscore.events.inputs.documents import JsonPiece, ObjectPiece
from streamscore.events.inputs.piece import Origin
from streamscore.events.layout import Layout
from streamscore.kafka.history import read_range
from streamscore.kafka.records import Records, Selection

_ANY_FIELD = "_"


@dataclass
class TopicPiece(ObjectPiece):
    origin: Origin
    records: Records
    decoder: Decoder

    def __len__(self) -> int:
        return len(self.records.values)

    def place(self, row: int) -> str:
        record = self.records.record(row)
        return f"partition {record.partition}, offset {record.offset}"

    def columns(self, paths: Sequence[str]) -> dict[str, Column]:
        return dict(self.decoder.columns(self.records, tuple(paths))[0])

    def batch(self, layout: Layout) -> Batch:
        return layout.batch(*self.decoder.columns(self.records, layout.paths))

    def objects(self) -> list[dict[str, Any]]:
        return self._as_json(range(len(self))).objects()

    def events(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        events = self._as_json(rows).events(range(len(rows)))
        keys = self.columns([KAFKA_KEY])[KAFKA_KEY]
        for event, row in zip(events, rows, strict=True):
            if keys[row] is not None:
                event[KAFKA_KEY] = keys[row]
        return events

    def _as_json(self, rows: Sequence[int]) -> JsonPiece:
        _, unparsed = self.decoder.columns(self.records, (_ANY_FIELD,))
        values = self.records.values
        texts = [(values[row] or b"") if row in unparsed else self._one_line(row) for row in rows]
        return JsonPiece(self.origin, texts, rows)

    def _one_line(self, row: int) -> bytes:
        # In valid JSON a line break is only ever white space.
        return bytes(self.decoder.event(self.records, row)).translate(None, b"\r\n")


def _without_tombstones(records: Records) -> Records:
    """A tombstone deletes a key. It is no event, and no mistake either."""
    if None not in records.values:
        return records
    return Selection(
        records, [row for row, value in enumerate(records.values) if value is not None]
    )


def topic_pieces(
    kafka: KafkaConfig, topic: str, since_ms: int | None, until_ms: int | None
) -> Iterator[ObjectPiece]:
    decoder = open_decoder(EventsConfig(features=(_ANY_FIELD,)), kafka)
    origin, records = Origin(f"topic {topic}"), None
    for records in read_range(kafka, topic, since_ms, until_ms):
        events = _without_tombstones(records)
        yield TopicPiece(origin, events, decoder)
    if records is None:  # an output still needs its header
        yield JsonPiece(origin, [], [])
