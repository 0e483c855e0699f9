"""The narrow interface that each client library is adapted to.

An adapter raises the three failures below, which the caller can recover from, or a
`StreamscoreError`, which it can't.
"""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from typing import Protocol

from streamscore.errors import StreamscoreError
from streamscore.kafka.records import Checkpoint, Outgoing, Records


class UnavailableError(StreamscoreError):
    """The cluster gave no answer, or a passing refusal. A write may or may not have happened."""


class RebalancedError(StreamscoreError):
    """The group has changed since the poll, so the commit was refused."""


class TooLargeError(StreamscoreError):
    """A message, or a batch of them, is larger than its topic accepts."""


class Edge(Enum):
    FIRST = auto()
    END = auto()
    STABLE_END = auto()  # stops short of open transactions


class Owner(Protocol):
    """Told of a rebalance, always from inside `Reader.poll`."""

    def gain(self, partitions: Collection[int]) -> Mapping[int, int]:
        """Return the offset at which to start each partition."""

    def lose(self, partitions: Collection[int]) -> None: ...


class Reader(Protocol):
    """A consumer of one topic. It reads committed records only, and never commits by itself."""

    @property
    def joined(self) -> bool: ...

    def subscribe(self, owner: Owner) -> None:
        """Join the group. A partition whose position has left the log is lost and gained anew."""

    def assign(self, partition: int, offset: int) -> None:
        """Read this partition alone, outside the group."""

    def poll(self, seconds: float) -> Records:
        """Wait for one record, then take what else is at hand."""

    def positions(self) -> Mapping[int, int]:
        """For each partition that has moved, the offset after all that was polled."""

    def restart(self) -> None:
        """Lose and gain every partition on the next poll, without leaving the group."""

    def committed(self, partitions: Collection[int]) -> Mapping[int, Checkpoint]: ...

    def commit(self, checkpoints: Mapping[int, Checkpoint]) -> None: ...

    def close(self) -> None: ...


class Writer(Protocol):
    """A producer. After a failed `write` it must be replaced."""

    def write(self, messages: Sequence[Outgoing]) -> None:
        """Return once every message is acknowledged."""

    def keep_alive(self) -> None:
        """Call this often while there is nothing to write."""

    def close(self) -> None: ...


class Cluster(Protocol):
    """One client library's connection to a cluster, and the source of its readers and writers."""

    def partition_count(self, topic: str) -> int | None:
        """None if the topic doesn't exist."""

    def operations(self, topic: str) -> Collection[str]:
        """What this user may do: READ, WRITE and so on. Empty where the cluster doesn't say."""

    def create(self, topic: str) -> None: ...

    def size_limit(self, topic: str) -> int | None:
        """The topic's `max.message.bytes`, if this user may see it."""

    def offsets(self, topic: str, partitions: Collection[int], at: Edge | int) -> dict[int, int]:
        """The offsets at an edge, or of the first records from a time in milliseconds."""

    def reader(self, topic: str, group: str | None) -> Reader: ...

    def writer(self, size_limit: int) -> Writer: ...

    def close(self) -> None: ...
