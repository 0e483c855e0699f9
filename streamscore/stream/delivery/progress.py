"""Which partitions this worker owns, where each starts, and how far it has got."""

import logging
from collections.abc import Collection, Mapping
from typing import TypeVar

import msgspec

from streamscore.kafka.client import Cluster, Edge, Reader
from streamscore.kafka.records import Checkpoint
from streamscore.stream.delivery.patience import Patience

log = logging.getLogger(__name__)
Value = TypeVar("Value")


class Changes(msgspec.Struct, frozen=True):
    """What happened to the assignment. Apply `lost` first: a partition can be in both."""

    lost: frozenset[int] = frozenset()
    assigned: dict[int, Checkpoint] = {}


class Progress:
    """The `Owner` of a reader's partitions."""

    def __init__(
        self, cluster: Cluster, reader: Reader, topic: str, new_group_at: Edge, patience: Patience
    ) -> None:
        # Replaced, never changed in place, so that other threads may read it.
        self.finished: Mapping[int, int] = {}
        self.offsets_lost = 0
        self._cluster = cluster
        self._reader = reader
        self._topic = topic
        self._new_group_at = new_group_at
        self._patience = patience
        self._committed: dict[int, Checkpoint] = {}
        self._first_seen: dict[int, Checkpoint] = {}
        self._changes = Changes()

    def gain(self, partitions: Collection[int]) -> Mapping[int, int]:
        if not partitions:
            return {}
        starts = self._patience.retry(lambda: self._starts(partitions))
        offsets = {partition: start.offset for partition, start in starts.items()}
        self.finished = {**self.finished, **offsets}
        self._changes = Changes(self._changes.lost, self._changes.assigned | starts)
        log.info("Reading %s from offsets %s", self._topic, dict(sorted(offsets.items())))
        return offsets

    def lose(self, partitions: Collection[int]) -> None:
        lost = frozenset(self.finished.keys() & partitions)
        self.finished = _without(self.finished, lost)
        self._committed = _without(self._committed, lost)
        self._changes = Changes(self._changes.lost | lost, _without(self._changes.assigned, lost))

    def take_changes(self) -> Changes:
        changes, self._changes = self._changes, Changes()
        return changes

    def positions(self) -> dict[int, int]:
        moved = self._reader.positions()
        return {
            partition: moved.get(partition, start) for partition, start in self.finished.items()
        }

    def uncommitted(self, checkpoints: Mapping[int, Checkpoint]) -> dict[int, Checkpoint]:
        return {
            partition: checkpoint
            for partition, checkpoint in checkpoints.items()
            if checkpoint != self._committed.get(partition)
        }

    def advance(self, positions: Mapping[int, int], committed: Mapping[int, Checkpoint]) -> None:
        self.finished = positions
        self._committed |= committed

    def _starts(self, partitions: Collection[int]) -> dict[int, Checkpoint]:
        committed = self._reader.committed(partitions)
        fresh, firsts, ends = (
            self._cluster.offsets(self._topic, partitions, edge)
            for edge in (self._new_group_at, Edge.FIRST, Edge.END)
        )
        self._committed |= committed
        # The end moves on, so a first batch that fails must not look for it again.
        self._first_seen = {each: Checkpoint(at) for each, at in fresh.items()} | self._first_seen
        starts = {**self._first_seen, **committed}
        return {
            each: self._within_log(each, starts[each], firsts[each], ends[each])
            for each in partitions
        }

    def _within_log(self, partition: int, start: Checkpoint, first: int, end: int) -> Checkpoint:
        where = f"{self._topic} partition {partition}"
        if start.offset < first:
            self.offsets_lost += first - start.offset
            log.error(
                "%d offsets of %s (%d to %d) were deleted before they were read. Raise the "
                "topic's retention, or add workers.",
                *(first - start.offset, where, start.offset, first - 1),
            )
            return Checkpoint(first, start.metadata)
        if start.offset > end:
            log.error(
                "%s ends at %d, before the committed offset %d: it was recreated or truncated. "
                "Reading it from its start.",
                *(where, end, start.offset),
            )
            return Checkpoint(first)
        return start


def _without(values: Mapping[int, Value], partitions: Collection[int]) -> dict[int, Value]:
    return {partition: value for partition, value in values.items() if partition not in partitions}
