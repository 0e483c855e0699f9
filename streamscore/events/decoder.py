"""Kafka records to a `Batch`, and back to the one event that an alert carries."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, Literal

import msgspec
import numpy as np

from streamscore.config.events import EventsConfig
from streamscore.config.kafka import KafkaConfig
from streamscore.events.batch import Batch
from streamscore.events.dicts import number_of
from streamscore.events.fields import HEADER_PREFIX, KAFKA_KEY, Field, is_metadata, parse_field
from streamscore.events.formats.choice import open_format
from streamscore.events.formats.format import ENCODER, Columns, Format, Refused
from streamscore.events.layout import Layout, Reading
from streamscore.kafka.records import Records, Selection

_CELLS_IN_CACHE, _LEAST_WINDOW = 8_000, 400


class Decoder:
    def __init__(self, layout: Layout, encoding: Format) -> None:
        self._layout = layout
        self._format = encoding

    def decode(self, records: Records) -> Batch:
        """Raises `RegistryUnavailableError` if told to stop while it waits for a schema."""
        paths = self._layout.paths
        window = max(_CELLS_IN_CACHE // len(paths), _LEAST_WINDOW)
        if len(records.values) > window:
            return self._decode_by_windows(records, window)
        return self._layout.batch(*self.columns(records, paths))

    def columns(self, records: Records, paths: tuple[str, ...]) -> tuple[Columns, Refused]:
        """A raw value for each path and record, and the records that could not be parsed."""
        inside, beside = _parted(paths)
        columns, refused = self._format.columns(records, inside)
        for path in beside:
            columns[path] = _metadata(records, range(len(records.values)), path)
        return columns, refused

    def event(
        self, records: Records, row: int, fields: Literal["all"] | tuple[str, ...] = "all"
    ) -> msgspec.Raw:
        """An event that was not refused, as JSON: all of it, or a flat object of `fields`."""
        if fields == "all":
            return msgspec.Raw(self._format.as_json(records, row))
        wanted = _parsed(fields)
        inside, beside = _parted(tuple(field.path for field in wanted))
        raw = dict(zip(inside, self._format.pick(records, row, inside), strict=True))
        raw |= {path: _metadata(records, [row], path)[0] for path in beside}
        shown = {field.name: _shown(raw[field.path], field) for field in wanted}
        return msgspec.Raw(ENCODER.encode({k: v for k, v in shown.items() if v is not None}))

    def _decode_by_windows(self, records: Records, size: int) -> Batch:
        """Parsed values become numbers, and are freed, while the processor's cache holds them."""
        layout, rows = self._layout, range(len(records.values))
        inside, beside = _parted(layout.paths)
        metadata = {path: _metadata(records, rows, path) for path in beside}
        numbers = np.empty((len(rows), len(layout.features)))
        others: Columns = {path: [] for path in layout.other_paths}
        refused: Refused = {}
        for start in rows[::size]:
            window = slice(start, start + size)
            columns, unparsed = self._format.columns(Selection(records, rows[window]), inside)
            columns |= {path: column[window] for path, column in metadata.items()}
            reading = Reading(columns, unparsed)
            numbers[window] = layout.numbers(reading, len(rows[window]))
            refused |= {start + row: refusal for row, refusal in reading.refused.items()}
            for path, column in others.items():
                column += columns[path]
        return layout.batch(others, refused, numbers)


def open_decoder(
    events: EventsConfig, kafka: KafkaConfig, keep_waiting: Callable[[], bool] | None = None
) -> Decoder:
    """While a registry is down, `keep_waiting` is asked ten times a second whether to go on."""
    return Decoder(Layout(events), open_format(kafka, keep_waiting))


@cache
def _parsed(names: tuple[str, ...]) -> tuple[Field, ...]:
    return tuple(map(parse_field, names))


@cache
def _parted(paths: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The paths into the event, and those to the record's key and headers."""
    beside = tuple(filter(is_metadata, paths))
    return tuple(path for path in paths if path not in beside), beside


def _metadata(records: Records, rows: Sequence[int], path: str) -> list[str | None]:
    if path != KAFKA_KEY:
        name = path.removeprefix(HEADER_PREFIX)
        found = [dict(headers).get(name) for headers in map(records.headers, rows)]
    elif len(rows) == 1:
        found = [records.record(rows[0]).key]
    else:
        found = list(records.keys())
    return [None if raw is None else raw.decode("utf-8", "backslashreplace") for raw in found]


def _shown(value: Any, field: Field) -> Any:
    """`length(body)` shows the length, never the body."""
    if field.function is None:
        return value
    with suppress(ValueError):  # a bad time, or NaN for an absent one
        return int(number_of(value, field.function))
    return None
