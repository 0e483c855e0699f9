"""Avro events, read with their writer's schema."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from io import BytesIO
from typing import Any

import fastavro
from fastavro import _read_py

from streamscore.events.formats.format import UnusableSchemaError
from streamscore.events.levels import Level

_DECIMAL = "streamscore-decimal"
_MAX_NUMBER_BYTES = 128


class AvroCodec:
    def __init__(self, texts: Sequence[str | bytes]) -> None:
        """Take a schema, after those that it refers to."""
        named: dict[str, Any] = {}
        try:
            *references, schema = (json.loads(text, object_hook=_simplified) for text in texts)
            for reference in references:
                fastavro.parse_schema(reference, named)
            # fastavro carries references only in a record, and a topic's schema may be a union.
            self._enveloped = not (isinstance(schema, dict) and schema["type"] == "record")
            if self._enveloped:
                fields = [{"name": "event", "type": schema}]
                schema = {"type": "record", "name": "StreamscoreEnvelope", "fields": fields}
            self._schema = fastavro.parse_schema(schema, named)
        except Exception as error:
            raise UnusableSchemaError(f"not a valid Avro schema: {error!r}") from None
        types = _Types(named)
        types.takes_bytes(self._schema)
        # The compiled reader would follow an event's nesting until the process crashed.
        self._read: Any = (_read_py if types.recursive else fastavro).schemaless_reader
        self._stream = _BoundedVarints if types.recursive else BytesIO

    def parse(self, bodies: Sequence[bytes]) -> Iterator[Any]:
        return map(self._parse_one, bodies)

    def level(self, parsed: list[Any]) -> Level:
        return Level(parsed)

    def plain(self, parsed: Any) -> Any:
        return parsed

    def _parse_one(self, body: bytes) -> Any:
        stream = self._stream(body)
        event = self._read(stream, self._schema, handle_unicode_errors="replace")
        if stream.tell() != len(body):
            raise ValueError("bytes are left over, so it was written with another schema")
        return event["event"] if self._enveloped else event


class _BoundedVarints(BytesIO):
    """The Python reader builds a varint of any length, in quadratic time."""

    _unended = 0

    def read(self, size: int | None = -1) -> bytes:
        chunk = super().read(size)
        self._unended = self._unended + 1 if len(chunk) == 1 and chunk[0] > 127 else 0
        if self._unended > _MAX_NUMBER_BYTES:
            raise ValueError(f"an integer is longer than {_MAX_NUMBER_BYTES} bytes")
        return chunk


def _simplified(node: dict[str, Any]) -> dict[str, Any]:
    """Leave times as the counts that they are: faster, and no "never expires" can overflow."""
    if node.get("logicalType") == "decimal":
        node["logicalType"] = _DECIMAL
    elif node.get("logicalType") != "date":
        node.pop("logicalType", None)
    node.pop("default", None)  # only a reader's schema has a use for one
    return node


def _read_decimal(unscaled: bytes, schema: Any, _reader_schema: Any) -> Decimal:
    if len(unscaled) > _MAX_NUMBER_BYTES:  # converting one takes quadratic time
        raise ValueError(f"a decimal is longer than {_MAX_NUMBER_BYTES} bytes")
    return Decimal(f"{int.from_bytes(unscaled, 'big', signed=True)}e{-schema.get('scale', 0)}")


for _readers in (fastavro.read.LOGICAL_READERS, _read_py.LOGICAL_READERS):  # type: ignore[attr-defined]
    _readers[f"bytes-{_DECIMAL}"] = _readers[f"fixed-{_DECIMAL}"] = _read_decimal


class _Types:
    """A walk over a schema, for what would let a few bytes cause unbounded work."""

    def __init__(self, named: dict[str, Any]) -> None:
        self.recursive = False
        self._named = named
        self._records: dict[str, bool | None] = {}

    def takes_bytes(self, schema: Any) -> bool:
        match schema:
            case str() if schema in self._named:
                return self.takes_bytes(self._named[schema])
            case list():
                for branch in schema:
                    self.takes_bytes(branch)
            case {"type": "record" | "error"}:
                return self._record_takes_bytes(schema)
            case {"type": "array"} if not self.takes_bytes(schema["items"]):
                raise UnusableSchemaError("it has an array whose items hold nothing")
            case {"type": "map"}:
                self.takes_bytes(schema["values"])
            case "null" | {"type": "null"} | {"type": "fixed", "size": 0}:
                return False
        return True

    def _record_takes_bytes(self, schema: Any) -> bool:
        name = schema["name"]
        if name not in self._records:
            self._records[name] = None
            self._records[name] = True in [self.takes_bytes(f["type"]) for f in schema["fields"]]
        self.recursive |= self._records[name] is None
        return self._records[name] is not False
