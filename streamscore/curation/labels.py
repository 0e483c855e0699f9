"""A label column as classes."""

from math import isfinite

import numpy as np

from streamscore.curation.classes import NO_CLASS, Classes, Mask, without_sole_rows
from streamscore.curation.features import Features, Texts, is_absent
from streamscore.errors import UserError

MAX_CLASSES = 200
TELLTALE_ROWS_PER_VALUE = 10


def classes_of(labels: Texts, refused: Mask, label: str) -> tuple[list[str], Classes]:
    """The classes' names in sorted order, and each row's class."""
    labelled = ~is_absent(labels) & ~refused
    codes = np.unique(labels.codes[labelled])
    if not len(codes):
        raise UserError(f"No row has a value for the label `{label}`. Check its spelling.")
    if len(codes) > MAX_CLASSES:
        raise UserError(
            f"`{label}` has {len(codes):,} different values, and the limit is {MAX_CLASSES} "
            "classes. A label names a class: group a quantity into ranges first."
        )
    names = sorted((str(labels.values[code]) for code in codes), key=_numbers_by_value)
    class_of: dict[str | None, int] = {name: code for code, name in enumerate(names)}
    recoded = np.array([class_of.get(value, NO_CLASS) for value in labels.values], np.int32)
    return names, np.where(labelled, recoded[labels.codes], NO_CLASS)


def require_rival_classes(classes: Classes, label: str) -> None:
    count = len(np.setdiff1d(without_sole_rows(classes), [NO_CLASS]))
    if count < 2:
        raise UserError(
            f"A classifier needs two classes of two or more rows, and `{label}` has {count}. "
            "Curate without a label instead."
        )


def telltales(features: Features, classes: Classes) -> list[str]:
    """The features whose value alone fixes the class, as a copy of the label would."""
    rows = np.flatnonzero(classes != NO_CLASS)
    columns = features.numbers | {name: c.codes for name, c in features.categories.items()}
    found = []
    for name, column in columns.items():
        values, first, value_at = np.unique(column[rows], return_index=True, return_inverse=True)
        few_values = len(values) * TELLTALE_ROWS_PER_VALUE <= len(rows)
        if few_values and np.array_equal(classes[rows][first][value_at], classes[rows]):
            found.append(name)
    return found


def _numbers_by_value(name: str) -> tuple[float, str]:
    """
    >>> sorted(["yes", "10", "no", "9"], key=_numbers_by_value)
    ['9', '10', 'no', 'yes']
    """
    try:
        number = float(name)
    except ValueError:
        number = np.inf
    return (number if isfinite(number) else np.inf, name)
