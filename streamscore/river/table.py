"""Remembered events, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamscore.events.dicts import Row


@dataclass(frozen=True, slots=True)
class Table:
    numbers: NDArray[np.float64]
    categories: NDArray[np.object_]
    """Names, or None where absent."""

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Table":
        """Rows that were read before a feature appeared lack it."""
        _, numbers, categories = zip(*rows, strict=True)
        if len(numbers[0]) + len(categories[0]) < len(numbers[-1]) + len(categories[-1]):
            return joined([cls.of([row]) for row in rows])
        return cls(np.array(numbers, np.float64), np.array(categories, object))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: NDArray[Any] | slice) -> "Table":
        return Table(self.numbers[rows], self.categories[rows])

    def without_clocks(self) -> "Table":
        """Blank the fields that keep moving on, since each of their values would look new."""
        rising, renewed = _rising(self.numbers), _renewed(self.categories)
        if rising.all() and renewed.all():
            return self
        categories = self.categories.copy()
        categories[:, renewed] = None
        return Table(np.where(rising, np.nan, self.numbers), categories)


def _rising(numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The columns in which each quarter lies above the one before."""
    quarters = [np.sort(quarter, axis=0) for quarter in np.array_split(numbers, 4)]
    stragglers = len(numbers) // 400
    steps = [later[stragglers] > earlier[-1 - stragglers] for earlier, later in pairwise(quarters)]
    return np.asarray(np.all(steps, axis=0))


def _renewed(categories: NDArray[np.object_]) -> NDArray[np.bool_]:
    """The columns in which most of each quarter has values that the one before lacks."""

    def is_renewed(column: NDArray[np.object_]) -> bool:
        return all(
            sum(map(set(earlier).__contains__, later)) < len(later) / 2
            for earlier, later in pairwise(np.array_split(column, 4))
        )

    return np.fromiter(map(is_renewed, categories.T), np.bool_)


EMPTY = Table(np.empty((0, 0)), np.empty((0, 0), object))


def joined(tables: Sequence[Table]) -> Table:
    return Table(
        _stacked([table.numbers for table in tables], np.nan),
        _stacked([table.categories for table in tables], None),
    )


def _stacked(parts: Sequence[NDArray[Any]], absent: float | None) -> NDArray[Any]:
    whole = np.full((sum(map(len, parts)), max(part.shape[1] for part in parts)), absent)
    start = 0
    for part in parts:
        whole[start : start + len(part), : part.shape[1]] = part
        start += len(part)
    return whole
