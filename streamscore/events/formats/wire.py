"""How the Schema Registry's serializers mark a payload with its schema.

A *mark* is a zero byte and a four-byte id, or a one and a 16-byte GUID. For Protobuf, the indexes
of the message in its file follow. The mark leads the payload, or stands in a header.
"""

from collections.abc import Sequence
from uuid import UUID

SCHEMA_HEADER = "__value_schema_id"

_ID_SIZES = {b"\x00": 5, b"\x01": 17}
_MAX_INDEXES = 100


class NoMarkError(ValueError):
    def __init__(self) -> None:
        super().__init__("it has no Schema Registry id, in a prefix or a header")


def prefix_size(payload: bytes) -> int:
    """The size of the id that leads a payload, or 0."""
    return _ID_SIZES.get(payload[:1], 0)


def without_prefixes(payloads: Sequence[bytes]) -> list[bytes]:
    size_of = _ID_SIZES.get
    return [payload[size_of(payload[:1], 0) :] for payload in payloads]


def split_mark(payload: bytes, indexed: bool) -> tuple[bytes, bytes]:
    r"""The mark, and the event that follows it.

    >>> split_mark(b"\0\0\0\0\7\2\4event", indexed=True)
    (b'\x00\x00\x00\x00\x07\x02\x04', b'event')
    """
    end = _ID_SIZES.get(payload[:1], 0)
    if not end or len(payload) < end + indexed:
        raise NoMarkError
    if indexed:
        end = _read_indexes(payload, end)[1] if payload[end] else end + 1
    return payload[:end], payload[end:]


def schema_id(mark: bytes) -> int | UUID:
    if mark[0]:
        return UUID(bytes=mark[1:17])
    return int.from_bytes(mark[1:5], "big", signed=True)


def message_indexes(mark: bytes) -> list[int]:
    """Which message of the file is meant, then which one nested in that, and so on."""
    return _read_indexes(mark, prefix_size(mark))[0] or [0]


def _read_indexes(payload: bytes, position: int) -> tuple[list[int], int]:
    count, position = _read_count(payload, position)
    if count > _MAX_INDEXES:
        raise NoMarkError
    indexes = []
    for _ in range(count):
        index, position = _read_count(payload, position)
        indexes.append(index)
    return indexes, position


def _read_count(payload: bytes, start: int) -> tuple[int, int]:
    """A zigzag varint that is not negative, and the position after it."""
    zigzag = 0
    for size, byte in enumerate(payload[start : start + 5], 1):
        zigzag |= (byte & 0x7F) << 7 * (size - 1)
        if zigzag & 1:
            break
        if byte < 0x80:
            return zigzag >> 1, start + size
    raise NoMarkError
