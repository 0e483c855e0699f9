"""Protobuf events, with the values of their JSON form."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message_factory import GetMessageClass

from streamscore.events.levels import Level, all_absent, level_of

Convert = Callable[[Any], Any]


class ProtobufCodec:
    def __init__(self, descriptor: Any) -> None:
        self._descriptor = descriptor
        self._parse = GetMessageClass(descriptor).FromString

    def parse(self, bodies: Sequence[bytes]) -> Iterator[Any]:
        return map(self._parse, bodies)

    def level(self, parsed: list[Any]) -> Level:
        return _MessageLevel(parsed, self._descriptor)

    def plain(self, parsed: Any) -> Any:
        return _plain_message(parsed)


class _MessageLevel(Level):
    """Messages, of which only the fields that a path leads through are converted."""

    def __init__(self, values: list[Any], descriptor: Any) -> None:
        super().__init__(values)
        self._descriptor = descriptor

    def _leaves(self) -> list[Any]:
        return _converted(self.values, _plain_message)

    def _descend(self, member: str | int) -> Level | None:
        field = _fields_by_any_name(self._descriptor).get(member)
        if field is None:
            return None
        values = _field_values(self.values, field)
        inner = field.message_type
        if inner and not field.is_repeated and inner.full_name not in _WELL_KNOWN:
            return None if all_absent(values) else _MessageLevel(values, inner)
        convert = _converter(field)
        return level_of(_converted(values, convert) if convert else values)


@lru_cache(maxsize=10_000)
def _fields_by_any_name(descriptor: Any) -> dict[str | int, Any]:
    return {**{field.json_name: field for field in descriptor.fields}, **descriptor.fields_by_name}


def _field_values(messages: list[Any], field: Any) -> list[Any]:
    """An unset field is absent only if the schema can tell it from zero."""
    name = field.name
    if field.has_presence:
        return [getattr(m, name) if m is not None and m.HasField(name) else None for m in messages]
    try:
        return list(map(attrgetter(name), messages))
    except AttributeError:
        return [None if message is None else getattr(message, name) for message in messages]


def _converted(values: list[Any], convert: Convert) -> list[Any]:
    return [None if value is None else convert(value) for value in values]


def _plain_message(message: Any) -> dict[str, Any]:
    plain = {}
    for name, optional, convert in _field_readers(message.DESCRIPTOR):
        if not optional or message.HasField(name):
            value = getattr(message, name)
            plain[name] = convert(value) if convert else value
    return plain


@lru_cache(maxsize=10_000)
def _field_readers(descriptor: Any) -> list[tuple[str, bool, Convert | None]]:
    return [(field.name, field.has_presence, _converter(field)) for field in descriptor.fields]


@lru_cache(maxsize=10_000)
def _converter(field: Any) -> Convert | None:
    """What makes a field's value plain. None if it already is."""
    if field.message_type and field.message_type.GetOptions().map_entry:
        entry = _single_converter(field.message_type.fields_by_name["value"]) or _unchanged
        return lambda entries: {str(key): entry(entries[key]) for key in entries}
    single = _single_converter(field)
    if not field.is_repeated:
        return single
    return (lambda elements: list(map(single, elements))) if single else list


def _single_converter(field: Any) -> Convert | None:
    if field.message_type:
        return _WELL_KNOWN.get(field.message_type.full_name, _plain_message)
    if field.enum_type:
        names = {value.number: value.name for value in reversed(field.enum_type.values)}
        if field.enum_type.full_name == "google.protobuf.NullValue":
            names = {0: None}
        return lambda number: names.get(number, number)
    if field.type == FieldDescriptor.TYPE_BYTES:
        return lambda raw: b64encode(raw).decode()
    return None


def _unchanged(value: Any) -> Any:
    return value


def _seconds(moment: Any) -> Any:
    return (moment.seconds * 1_000_000 + moment.nanos // 1000) / 1e6


def _only_field(message: Any) -> Any:
    return next(iter(_plain_message(message).values()), None)


def _decimal(message: Any) -> float:
    # Past 128 bytes it is beyond a float anyway, and the rest would take quadratic time.
    unscaled = int.from_bytes(message.value[:129], "big", signed=True)
    return float(f"{unscaled}e{-message.scale}")


_WRAPPED = ["Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes"]
_WELL_KNOWN: dict[str, Convert] = {
    **{f"google.protobuf.{kind}Value": _only_field for kind in (*_WRAPPED, "List", "")},
    "google.protobuf.Struct": _only_field,
    "google.protobuf.Timestamp": _seconds,
    "google.protobuf.Duration": lambda span: (span.seconds * 10**9 + span.nanos) / 10**9,
    "confluent.type.Decimal": _decimal,
}
