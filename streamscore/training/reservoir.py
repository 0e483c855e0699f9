"""A random sample of each key's rows, in one pass and in bounded memory.

Every row draws a ticket from one seeded stream, and a key keeps its lowest tickets. All keys have
the same cap, the highest that fits in memory. The cap only ever falls, so the sample depends on
the rows and their order alone, not on how they were cut into chunks.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamscore.events.lots import own_generator

MEMORY_BYTES = 160 * 2**20
ROWS_PER_KEY = 100_000
_LOT_BITS = 44
"""A ticket is the key's number above this many random bits, so one sort orders every key."""


@dataclass(frozen=True, slots=True)
class Kept:
    """The sampled rows, in the order in which they came."""

    places: list[NDArray[np.intp]]
    """Where each key's rows are, in random order."""
    numbers: NDArray[np.float64]
    categories: NDArray[np.int32]
    times: NDArray[np.float64]


class Reservoir:
    def __init__(self, features: int, categoricals: int, seed: int) -> None:
        self.capacity = MEMORY_BYTES // (16 + 8 * features + 4 * categoricals)
        self._slack = self.capacity // 4
        room = self.capacity + 2 * self._slack
        # Pages that are never written cost no memory.
        self._columns: tuple[NDArray[Any], ...] = (
            np.empty(room, np.int64),
            np.empty((room, features)),
            np.empty((room, categoricals), np.int32),
            np.empty(room),
        )
        self._held = 0
        self._thin_at = min(2 * ROWS_PER_KEY, self.capacity)
        self._cutoffs = np.empty(0, np.int64)
        self._random = own_generator(seed)
        self.seen = np.empty(0, np.int64)
        """How many rows each key has offered."""

    def offer(
        self,
        keys: NDArray[np.int32],
        numbers: NDArray[np.float64],
        categories: NDArray[np.int32],
        times: NDArray[np.float64],
    ) -> None:
        self._count(keys)
        lots = (self._random.random(len(keys)) * 2**_LOT_BITS).astype(np.int64)
        tickets = keys.astype(np.int64) << _LOT_BITS | lots
        step = min(self._slack, ROWS_PER_KEY)
        for start in range(0, len(keys), step):
            part = slice(start, start + step)
            drawn = start + np.flatnonzero(tickets[part] <= self._cutoffs[keys[part]])
            offered: tuple[NDArray[Any], ...] = (tickets, numbers, categories, times)
            for column, values in zip(self._columns, offered, strict=True):
                column[self._held : self._held + len(drawn)] = values[drawn]
            self._held += len(drawn)
            if self._held > self._thin_at:
                self._thin()

    def kept(self) -> Kept:
        self._thin()
        tickets, numbers, categories, times = (column[: self._held] for column in self._columns)
        ends = np.cumsum(np.bincount(tickets >> _LOT_BITS))
        return Kept(np.split(np.argsort(tickets), ends[:-1]), numbers, categories, times)

    def _count(self, keys: NDArray[np.int32]) -> None:
        counts = np.bincount(keys, minlength=len(self.seen))
        new = len(counts) - len(self.seen)
        self.seen = np.pad(self.seen, (0, new)) + counts
        self._cutoffs = np.pad(self._cutoffs, (0, new), constant_values=np.iinfo(np.int64).max)

    def _thin(self) -> None:
        tickets = self._columns[0][: self._held]
        ordered = np.sort(tickets)
        bounds = ordered.searchsorted(np.arange(len(self.seen) + 1) << _LOT_BITS)
        cap = fair_cap(np.minimum(self.seen, ROWS_PER_KEY), self.capacity)
        full = np.flatnonzero((np.diff(bounds) >= cap) & (self.seen > cap))
        self._cutoffs[full] = ordered[bounds[full] + cap - 1]
        del ordered
        self._keep(np.flatnonzero(tickets <= self._cutoffs[tickets >> _LOT_BITS]))
        self._thin_at = self._held + min(max(self._held // 2, ROWS_PER_KEY), self._slack)

    def _keep(self, rows: NDArray[np.intp]) -> None:
        """Close the gaps in place, a block at a time, so that no column is ever held twice."""
        block = max(self.capacity // 64, 1)
        for start in range(0, len(rows), block):
            moved = rows[start : start + block]
            for column in self._columns:
                column[start : start + len(moved)] = column[moved]
        self._held = len(rows)


def fair_cap(wanted: NDArray[np.int64], total: int) -> int:
    """The most that each may have, at least 1, if all together may have `total`.

    >>> fair_cap(np.array([2, 50, 90]), 42)
    20
    """
    ordered = np.sort(wanted)
    if ordered.sum() <= total:
        return int(ordered.max(initial=1))
    left = total - np.cumsum(ordered) + ordered
    return max(int((left // np.arange(len(ordered), 0, -1)).max()), 1)
