"""Features of any type to the inputs of a classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from streamscore.curation.classes import NO_CLASS, Classes, Floats, Indices
from streamscore.curation.features import Features, Texts

MAX_CATEGORIES = 32
BLOCK_ROWS = 16_384
LARGEST = 1e100  # Sums and squares of such values stay finite.


@dataclass(frozen=True, slots=True)
class NumberInput:
    """A number on a scale that is linear near its median and logarithmic far from it."""

    median: float
    spread: float
    mean: float
    deviation: float
    marks_absence: bool

    @classmethod
    def fit(cls, column: Floats) -> Self:
        present = column[~np.isnan(column)].clip(-LARGEST, LARGEST)
        median = float(np.median(present))
        distances = np.abs(present - median)
        # One wild value must not squeeze all the others into a point.
        usual = distances.clip(max=np.quantile(distances, 0.99, method="lower"))
        spread = max(float(usual.mean() or distances.mean() or 1.0), 1 / LARGEST)
        squashed = np.arcsinh((present - median) / spread)
        deviation = float(squashed.std() or 1.0)
        return cls(median, spread, float(squashed.mean()), deviation, len(present) < len(column))

    def scale(self, column: Floats) -> Floats:
        squashed: Floats = np.arcsinh((column.clip(-LARGEST, LARGEST) - self.median) / self.spread)
        return (squashed - self.mean) / self.deviation

    def unscale(self, scaled: Floats) -> Floats:
        return np.sinh(scaled * self.deviation + self.mean) * self.spread + self.median

    def encode(self, column: Floats) -> NDArray[Any]:
        scaled = np.nan_to_num(self.scale(column))
        return np.column_stack([scaled, np.isnan(column)] if self.marks_absence else [scaled])


@dataclass(frozen=True, slots=True)
class CategoryInput:
    """One input for each of the commonest values. Absence counts as a value."""

    positions: dict[str | None, int]

    @classmethod
    def fit(cls, column: Texts) -> Self:
        codes, counts = np.unique(column.codes, return_counts=True)
        # Ties go by text, since codes depend on how the file was read.
        counted = zip(counts.tolist(), (column.values[code] for code in codes), strict=True)
        commonest = sorted(counted, key=lambda pair: (-pair[0], repr(pair[1])))[:MAX_CATEGORIES]
        return cls({value: position for position, (_, value) in enumerate(commonest)})

    def classify(self, column: Texts) -> Classes:
        codes, code_at = np.unique(column.codes, return_inverse=True)
        positions = [self.positions.get(column.values[code], NO_CLASS) for code in codes]
        return np.array(positions, dtype=np.int32)[code_at]

    def encode(self, column: Texts) -> NDArray[Any]:
        return np.equal.outer(self.classify(column), np.arange(len(self.positions)))


@dataclass(frozen=True, slots=True)
class Encoding:
    numbers: dict[str, NumberInput]
    categories: dict[str, CategoryInput]

    @classmethod
    def fit(cls, features: Features) -> Self:
        return cls(
            {name: NumberInput.fit(column) for name, column in features.numbers.items()},
            {name: CategoryInput.fit(column) for name, column in features.categories.items()},
        )

    @property
    def is_empty(self) -> bool:
        return not (self.numbers or self.categories)

    def without(self, feature: str) -> Self:
        return type(self)(
            {name: each for name, each in self.numbers.items() if name != feature},
            {name: each for name, each in self.categories.items() if name != feature},
        )

    def encode(self, features: Features, rows: Indices) -> Floats:
        chosen = features.take(rows)
        numbers = [each.encode(chosen.numbers[name]) for name, each in self.numbers.items()]
        texts = [each.encode(chosen.categories[name]) for name, each in self.categories.items()]
        return np.hstack(numbers + texts, dtype=np.float64)

    def apply(
        self, predict: Callable[[Floats], NDArray[Any]], features: Features, rows: Indices
    ) -> NDArray[Any]:
        """`predict` for each of `rows`, without holding the inputs of all of them at once."""
        return np.concatenate([predict(self.encode(features, block)) for block in blocks(rows)])


def blocks(rows: Indices) -> list[Indices]:
    return [rows[start : start + BLOCK_ROWS] for start in range(0, len(rows), BLOCK_ROWS)]
