"""Classical typicality: a row's average similarity to the rest of its class.

Two rows' similarity is one minus their mean difference over the features. Numbers differ by their
distance as a share of the feature's range, categories by 0 or 1, and an absent value by a half.
Such differences can be summed feature by feature, so the result is exact without visiting pairs.
"""

from collections.abc import Callable

import numpy as np

from streamscore.curation.classes import Classes, Floats, Indices, members
from streamscore.curation.features import Features, Texts, is_absent

ABSENT_DIFFERENCE = 0.5


def similarity_to_class(features: Features, classes: Classes) -> Floats:
    """NaN for a row with no class. Each class needs two or more rows."""
    groups = list(members(classes))
    differences = np.zeros(features.rows)
    for column in features.numbers.values():
        _add_differences(differences, _share_of_range(column), groups, _sum_distances)
    for texts in features.categories.values():
        _add_differences(differences, _codes(texts), groups, _count_mismatches)

    feature_count = len(features.numbers) + len(features.categories)
    similarity = np.full(features.rows, np.nan)
    for rows in groups:
        similarity[rows] = 1 - differences[rows] / (feature_count * (len(rows) - 1))
    return similarity.clip(0, 1)


def _add_differences(
    totals: Floats, column: Floats, groups: list[Indices], compare: Callable[[Floats], Floats]
) -> None:
    for rows in groups:
        absent = np.isnan(column[rows])
        present = rows[~absent]
        totals[present] += compare(column[present]) + ABSENT_DIFFERENCE * absent.sum()
        totals[rows[absent]] += ABSENT_DIFFERENCE * (len(rows) - 1)


def _share_of_range(column: Floats) -> Floats:
    """An infinite value lies at an end of the range of the others."""
    finite = column[np.isfinite(column)]
    ends = (finite.min(), finite.max()) if len(finite) else (-1, 1)
    halved = column.clip(*ends) / 2  # The range of the halves can't overflow.
    above_lowest = halved - np.fmin.reduce(halved)
    shares: Floats = above_lowest / (np.fmax.reduce(above_lowest) or 1.0)
    return shares


def _codes(texts: Texts) -> Floats:
    return np.where(is_absent(texts), np.nan, texts.codes)


def _sum_distances(values: Floats) -> Floats:
    """Each value's summed distance to the others.

    >>> _sum_distances(np.array([4.0, 0.0, 1.0])).tolist()
    [7.0, 5.0, 4.0]
    """
    distinct, value_at, counts = np.unique(values, return_inverse=True, return_counts=True)
    count_below, sum_below = np.cumsum(counts), np.cumsum(distinct * counts)
    to_lower = distinct * count_below - sum_below
    to_higher = values.sum() - sum_below - distinct * (len(values) - count_below)
    distances: Floats = (to_lower + to_higher)[value_at]
    return distances


def _count_mismatches(codes: Floats) -> Floats:
    _, code_at, counts = np.unique(codes, return_inverse=True, return_counts=True)
    return (len(codes) - counts[code_at]).astype(np.float64)
