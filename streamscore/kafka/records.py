"""What is read from and written to Kafka, whichever client does it."""

from collections.abc import Sequence
from typing import Protocol

import msgspec


class Record(msgspec.Struct, frozen=True, gc=False):
    topic: str
    partition: int
    offset: int
    timestamp_ms: int
    key: bytes | None
    value: bytes | None


class Records(Protocol):
    """The result of one poll. Only `values` is built for every record; the rest on demand."""

    @property
    def values(self) -> Sequence[bytes | None]:
        """One payload a record. None is a tombstone."""

    def record(self, row: int) -> Record: ...

    def keys(self) -> Sequence[bytes | None]: ...

    def headers(self, row: int) -> Sequence[tuple[str, bytes | None]]: ...


class Selection:
    """Some rows of `Records`, as `Records`."""

    def __init__(self, whole: Records, rows: range | list[int]) -> None:
        self._whole, self._rows = whole, rows
        values = whole.values
        is_run = isinstance(rows, range)
        self.values = values[rows[0] : rows[-1] + 1] if is_run else [values[row] for row in rows]

    def record(self, row: int) -> Record:
        return self._whole.record(self._rows[row])

    def keys(self) -> Sequence[bytes | None]:
        return list(map(self._whole.keys().__getitem__, self._rows))

    def headers(self, row: int) -> Sequence[tuple[str, bytes | None]]:
        return self._whole.headers(self._rows[row])


class Outgoing(msgspec.Struct, frozen=True, gc=False):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes | None]] = ()

    @property
    def size(self) -> int:
        """The bytes that count towards a limit on a message's size."""
        size = len(self.key or b"") + len(self.value or b"") + 10 * len(self.headers)
        for name, value in self.headers:
            size += len(name.encode()) + len(value or b"")
        return size


class Checkpoint(msgspec.Struct, frozen=True):
    """What a group stores for a partition: the next offset to read, and a short note."""

    offset: int
    metadata: str = ""
