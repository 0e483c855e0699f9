"""A table's features, held as columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from streamscore.curation.classes import Floats, Indices, Mask
from streamscore.errors import UserError
from streamscore.events.batch import Coded

Texts = Coded[str | None]


@dataclass(frozen=True, slots=True)
class Features:
    rows: int
    numbers: dict[str, Floats]
    """NaN where absent."""
    categories: dict[str, Texts]

    def take(self, rows: Indices) -> Self:
        return type(self)(
            len(rows),
            {name: column[rows] for name, column in self.numbers.items()},
            {name: Coded(c.codes[rows], c.values) for name, c in self.categories.items()},
        )

    def require_values(self) -> None:
        for name, column in (self.numbers | self.categories).items():
            if is_absent(column).all():
                raise UserError(f"No row has a value for `{name}`. Check its spelling, or drop it.")

    def without(self, feature: str) -> Self:
        return type(self)(
            self.rows,
            {name: column for name, column in self.numbers.items() if name != feature},
            {name: column for name, column in self.categories.items() if name != feature},
        )


def as_array(texts: Texts) -> NDArray[np.object_]:
    return np.array(texts.values, dtype=object)[texts.codes]


def is_absent(column: Floats | Texts) -> Mask:
    if isinstance(column, Coded):
        return np.array([value is None for value in column.values])[column.codes]
    return np.isnan(column)
