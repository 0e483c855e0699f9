"""Events that need their writer's schema, which may change from one record to the next."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import Any, Protocol, TypeVar

import numpy as np

from streamscore.events.batch import Cause, Refusal
from streamscore.events.formats import wire
from streamscore.events.formats.format import (
    ENCODER,
    Columns,
    Refused,
    UnusableSchemaError,
    unparsable,
)
from streamscore.events.levels import Level
from streamscore.events.limits import screen
from streamscore.events.loops import collect, factorize
from streamscore.kafka.records import Records

Value = TypeVar("Value")

_MAX_SCHEMAS = 1_000
_FORGET_UNKNOWN_AFTER = 30.0
"""Seconds. A schema that was missing may only have been on its way to a replica."""


class Codec(Protocol):
    """The parser for one schema."""

    def parse(self, bodies: Sequence[bytes]) -> Iterator[Any]:
        """A `map`, so that it carries on after a body that raises."""

    def level(self, parsed: list[Any]) -> Level: ...

    def plain(self, parsed: Any) -> Any:
        """One event as dicts, lists and scalars."""


class BinaryFormat:
    def __init__(self, encoding: str, codec_for: Callable[[bytes], Codec], *, marked: bool) -> None:
        self._encoding = encoding
        self._indexed = encoding == "Protobuf"
        self._marked = marked
        self._codec_for = codec_for
        self._codecs: dict[bytes, Codec] = {}
        self._unknown: dict[bytes, tuple[float, Refusal]] = {}

    def columns(self, records: Records, paths: tuple[str, ...]) -> tuple[Columns, Refused]:
        rows = len(records.values)
        refused = screen(records.values, json=False)
        marks, bodies = self._split_all(records, refused)
        columns: Columns = {path: [None] * rows for path in paths}
        for mark, members in _rows_by_mark(marks).items():
            codec = self._codec(mark)
            if isinstance(codec, Refusal):
                refused |= dict.fromkeys(members, codec)
                continue
            found = self._parse(codec, bodies, members, refused).columns(paths)
            if len(members) == rows:
                return found, refused
            for path, values in found.items():
                _place(values, members, columns[path])
        return columns, refused

    def as_json(self, records: Records, row: int) -> bytes:
        codec, parsed = self._parse_one(records, row)
        return ENCODER.encode(codec.plain(parsed))

    def pick(self, records: Records, row: int, paths: tuple[str, ...]) -> list[Any]:
        codec, parsed = self._parse_one(records, row)
        columns = codec.level([parsed]).columns(paths)
        return [columns[path][0] for path in paths]

    def _split_all(self, records: Records, refused: Refused) -> tuple[list[Any], list[Any]]:
        """Each record's mark, None if it is refused, and its body."""
        payloads = records.values
        if not self._marked and not refused:
            return [b""] * len(payloads), list(payloads)

        def recover(row: int, error: Exception) -> tuple[None, None]:
            refused.setdefault(row, unparsable(self._encoding, error))
            return None, None

        headers = map(records.headers, range(len(payloads))) if self._marked else repeat(())
        pairs: list[Any] = collect(map(self._split, payloads, headers), recover)
        for row in refused:
            pairs[row] = None, None
        return [mark for mark, _ in pairs], [body for _, body in pairs]

    def _split(self, payload: Any, headers: Sequence[tuple[str, Any]]) -> tuple[bytes, bytes]:
        if not self._marked:
            return b"", payload
        if headers and (mark := dict(headers).get(wire.SCHEMA_HEADER)):
            return wire.split_mark(mark, self._indexed)[0], payload
        return wire.split_mark(payload, self._indexed)

    def _parse(
        self, codec: Codec, bodies: list[bytes], members: Sequence[int], refused: Refused
    ) -> Level:
        def recover(position: int, error: Exception) -> None:
            refusal = unparsable(self._encoding, error)
            if not self._marked and wire.prefix_size(own[position]):
                advice = "; if it starts with a Schema Registry id, set kafka.schema.framed"
                refusal = refusal._replace(message=refusal.message + advice)
            refused[members[position]] = refusal

        own = bodies if len(members) == len(bodies) else [bodies[row] for row in members]
        return codec.level(collect(codec.parse(own), recover))

    def _parse_one(self, records: Records, row: int) -> tuple[Codec, Any]:
        mark, body = self._split(records.values[row], records.headers(row))
        codec = self._codecs.get(mark) or self._codec_for(mark)
        return codec, next(codec.parse([body]))

    def _codec(self, mark: bytes) -> Codec | Refusal:
        if mark in self._codecs:
            return self._codecs[mark]
        if mark in self._unknown and time.monotonic() < self._unknown[mark][0]:
            return self._unknown[mark][1]
        try:
            return _remember(self._codecs, mark, self._codec_for(mark))
        except UnusableSchemaError as error:
            refusal = Refusal(Cause.UNKNOWN_SCHEMA, f"schema {wire.schema_id(mark)}: {error}")
            _remember(self._unknown, mark, (time.monotonic() + _FORGET_UNKNOWN_AFTER, refusal))
            return refusal


def _rows_by_mark(marks: list[bytes | None]) -> dict[bytes, Sequence[int]]:
    if marks and marks[0] is not None and marks.count(marks[0]) == len(marks):
        return {marks[0]: range(len(marks))}
    coded = factorize(marks)
    ends = np.bincount(coded.codes).cumsum()
    groups = np.split(np.argsort(coded.codes, kind="stable"), ends)
    pairs = zip(coded.values, groups, strict=False)
    return {mark: rows.tolist() for mark, rows in pairs if mark is not None}


def _place(values: list[Any], rows: Sequence[int], column: list[Any]) -> None:
    for row, value in zip(rows, values, strict=True):
        column[row] = value


def _remember(known: dict[bytes, Value], mark: bytes, value: Value) -> Value:
    if len(known) >= _MAX_SCHEMAS:
        del known[next(iter(known))]
    known[mark] = value
    return value
