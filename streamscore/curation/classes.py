"""Rows by class. A class is a code from 0; a row without one has `NO_CLASS`."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

NO_CLASS = -1
SAMPLED_AT_LEAST = 50

Classes = NDArray[np.int32]
Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def members(classes: Classes, order: Indices | None = None) -> Iterator[Indices]:
    """The rows of each class in turn, as they come in `order`.

    >>> [rows.tolist() for rows in members(np.array([1, NO_CLASS, 0, 1]))]
    [[2], [0, 3]]
    """
    rows = np.arange(len(classes)) if order is None else order
    rows = rows[classes[rows] != NO_CLASS]
    rows = rows[np.argsort(classes[rows], kind="stable")]
    if len(rows):
        yield from np.split(rows, np.flatnonzero(np.diff(classes[rows])) + 1)


def ranked_members(classes: Classes, typicality: Floats) -> Iterator[Indices]:
    """The rows of each class in turn, most typical first."""
    return members(classes, np.argsort(-typicality, kind="stable"))


def without_sole_rows(classes: Classes) -> Classes:
    """Leave out each class of one row, which has nothing to be compared with."""
    sizes = np.bincount(classes - NO_CLASS)
    return np.where(sizes[classes - NO_CLASS] > 1, classes, NO_CLASS)


def deal_folds(classes: Classes, folds: int, random: np.random.Generator) -> Indices:
    """A fold for each row, dealt like cards so that no fold holds the whole of a class."""
    dealt = np.concatenate(list(members(classes, random.permutation(len(classes)))))
    fold_of = np.full(len(classes), NO_CLASS)
    fold_of[dealt] = np.arange(len(dealt)) % folds
    return fold_of


def sample(classes: Classes, rows: Indices, size: int, random: np.random.Generator) -> Indices:
    """About `size` of `rows`, in the classes' proportions but without losing a rare class."""
    if len(rows) <= size:
        return rows
    return np.concatenate(
        [
            own[: max(SAMPLED_AT_LEAST, len(own) * size // len(rows))]
            for own in members(classes, random.permutation(rows))
        ]
    )
