"""Kafka records without a broker, and batches in a form that can be compared."""

import json
from math import isnan

from streamscore.config.events import EventsConfig
from streamscore.config.kafka import KafkaConfig, SchemaConfig
from streamscore.events.decoder import open_decoder
from streamscore.kafka.records import Record


class ListedRecords:
    def __init__(self, values, keys=None, headers=None):
        self.values = [json.dumps(v).encode() if isinstance(v, dict) else v for v in values]
        self._keys = keys or [None] * len(values)
        self._headers = headers or [()] * len(values)

    def record(self, row):
        return Record("events", 0, row, 0, self._keys[row], self.values[row])

    def keys(self):
        return self._keys

    def headers(self, row):
        return self._headers[row]


def decoder_for(events, format="json", keep_waiting=None, **schema):
    events = EventsConfig(**events) if isinstance(events, dict) else events
    kafka = KafkaConfig(format=format, schema=SchemaConfig(**schema))
    return open_decoder(events, kafka, keep_waiting)


def rows_of(batch):
    """Each row as its cause of refusal, or as (key, features, time) with None for NaN."""

    def known(number):
        return None if isnan(number) else number

    return [
        batch.refused[row].cause
        if row in batch.refused
        else (
            batch.keys[row],
            [*map(known, batch.numbers[row].tolist()), *(c[row] for c in batch.categories)],
            None if batch.times is None else known(float(batch.times[row])),
        )
        for row in range(len(batch))
    ]


def features_of(batch):
    return [row[1] if isinstance(row, tuple) else row for row in rows_of(batch)]
