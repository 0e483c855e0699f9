"""JSON events, bare or behind a Schema Registry prefix."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec

from streamscore.events.batch import Cause, Refusal
from streamscore.events.dicts import NOT_AN_OBJECT
from streamscore.events.fields import value_at
from streamscore.events.formats import wire
from streamscore.events.formats.format import Columns, Refused, unparsable
from streamscore.events.formats.json_structs import level_for, shape_for
from streamscore.events.limits import JSON_STRING, screen
from streamscore.events.loops import collect
from streamscore.kafka.records import Records

# The hook reads 1e999 as infinity, where the default would fail the whole event.
_PLAIN = msgspec.json.Decoder(float_hook=float)
_NOT_FINITE = {b"NaN": b"null", b"Infinity": b'"Infinity"', b"-Infinity": b'"-Infinity"'}
_STRING_OR_NOT_FINITE = re.compile(b"|".join([JSON_STRING.pattern, *_NOT_FINITE]), re.DOTALL)


class JsonFormat:
    """JSON describes itself, so a JSON Schema's id is skipped and no registry is asked."""

    def columns(self, records: Records, paths: tuple[str, ...]) -> tuple[Columns, Refused]:
        return json_columns(records.values, paths)

    def as_json(self, records: Records, row: int) -> bytes:
        return as_strict_json(records.values[row] or b"null")

    def pick(self, records: Records, row: int, paths: tuple[str, ...]) -> list[Any]:
        try:
            event = _PLAIN.decode(self.as_json(records, row))
        except msgspec.DecodeError:  # an integer of thousands of digits, in a field that is skipped
            columns, _ = json_columns([records.values[row]], paths)
            return [columns[path][0] for path in paths]
        return [value_at(event, path) for path in paths]


def json_columns(
    payloads: Sequence[bytes | None], paths: tuple[str, ...]
) -> tuple[Columns, Refused]:
    """A raw value for each path and payload, and the payloads that could not be parsed."""
    return _parser(paths).columns(payloads)


class _Parser:
    def __init__(self, paths: tuple[str, ...]) -> None:
        self._paths = paths
        self._shape = shape_for(frozenset(paths))
        self._empty: Any = self._shape.empty if self._shape else {}
        self._decode = msgspec.json.Decoder(type(self._empty)).decode

    def columns(self, payloads: Sequence[Any]) -> tuple[Columns, Refused]:
        refused = screen(payloads, json=True)
        if refused:
            payloads = [b"{}" if row in refused else payloads[row] for row in range(len(payloads))]
        framed = payloads and wire.prefix_size(payloads[0])
        bare = wire.without_prefixes(payloads) if framed else payloads

        def recover(row: int, error: Exception) -> Any:
            try:
                if (tidied := as_strict_json(payloads[row])) != bare[row]:
                    return self._decode(tidied)
            except (ValueError, RecursionError) as second_error:
                error = second_error
            refused[row] = self._refusal(error)
            return self._empty

        # One at a time: joined into one document, a broken payload could swallow its neighbour.
        events = collect(map(self._decode, bare), recover)
        return level_for(events, self._shape).columns(self._paths), refused

    def _refusal(self, error: Exception) -> Refusal:
        if not isinstance(error, msgspec.ValidationError):
            return unparsable("JSON", error)
        problem, _, place = str(error).partition(" - at `$.")
        if problem.startswith("Expected `object`"):
            return NOT_AN_OBJECT
        path = place.removesuffix("`")
        return Refusal(Cause.BAD_VALUE, str(error), path if path in self._paths else None)


_parser = cache(_Parser)


def as_strict_json(payload: bytes) -> bytes:
    """Strict JSON, from what producers really send: a prefix, a bare NaN, bytes not in UTF-8."""
    text = payload[wire.prefix_size(payload) :].removeprefix(BOM_UTF8)
    if text.find(b"NaN") >= 0 or text.find(b"Infinity") >= 0:  # `in` is several times slower
        text = _STRING_OR_NOT_FINITE.sub(lambda found: _NOT_FINITE.get(found[0], found[0]), text)
    return text if text.isascii() else text.decode(errors="replace").encode()
