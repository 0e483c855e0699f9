"""Tables of how rare each categorical value is, alone and beside the features it depends on.

A value's surprise is minus the logarithm of the share of rows whose value is no more frequent. So
one of fifty equally common values is no surprise, and neither is a new value in a field that is
always new.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.model.layout import CATEGORICAL, TABLE, VALUE, Words, pack
from streamscore.model.rows import ABSENT, Rows
from streamscore.model.surprise import NO_PARTNER

MAX_VALUES = 2048
_MAX_CELLS = 8192
_MAX_PARTNERS = 4
_MAX_CANDIDATES = 128
_MAX_BINS = 12
_ROWS_PER_BIN = 200
_NEVER_SEEN = 0.02
"""The rows credited to what never happened, where nothing happened just once."""

Counts = NDArray[np.int64]


class _Levels(NamedTuple):
    """A feature as small whole numbers: values by falling frequency, or bins."""

    of_rows: NDArray[np.int64]
    size: int
    values: NDArray[np.void] = np.empty(0, VALUE)
    edges: NDArray[np.float64] = np.empty(0)


def count_categoricals(rows: Rows) -> list[Words]:
    """One packed `CATEGORICAL` for each categorical feature."""
    if not rows.categories.shape[1]:
        return []
    features = [*map(_bins, rows.numbers.T), *map(_ranks, rows.categories.T)]
    return [_categorical(features, own) for own in range(rows.numbers.shape[1], len(features))]


def _ranks(codes: NDArray[np.int32]) -> _Levels:
    known, counts = np.unique(codes[codes >= 0], return_counts=True)
    kept = np.argsort(-counts, kind="stable")[:MAX_VALUES]
    values = np.empty(len(kept), VALUE)
    values["code"], values["level"] = known[np.sort(kept)], np.argsort(kept)
    levels = np.where(codes == ABSENT, ABSENT, len(kept))
    found = np.isin(codes, values["code"])
    levels[found] = values["level"][np.searchsorted(values["code"], codes[found])]
    return _Levels(levels, len(kept) + 1, values=values)


def _bins(numbers: NDArray[np.float64]) -> _Levels:
    finite = np.sort(numbers[np.isfinite(numbers)])
    bins = min(max(len(finite) // _ROWS_PER_BIN, 2), _MAX_BINS) if len(finite) else 1
    edges = np.unique(finite[np.arange(1, bins) * len(finite) // bins - 1])
    levels = np.where(np.isnan(numbers), ABSENT, np.searchsorted(edges, numbers))
    return _Levels(levels, len(edges) + 1, edges=edges)


def _categorical(features: list[_Levels], own: int) -> Words:
    feature = features[own]
    alone = _Levels(np.zeros_like(feature.of_rows), 1)
    tables = [_table(NO_PARTNER, alone, _cross(alone, feature))]
    nearby = sorted(range(len(features)), key=lambda other: abs(other - own))[1:_MAX_CANDIDATES]
    dependence = {other: _dependence(_cross(features[other], feature)) for other in nearby}
    for other in sorted(nearby, key=lambda other: -dependence[other])[:_MAX_PARTNERS]:
        if dependence[other] > 0:
            tables.append(_table(other, features[other], _cross(features[other], feature)))
    sections = {"values": [feature.values], "tables": tables}
    return pack(CATEGORICAL, sections, value_count=len(feature.values), table_count=len(tables))


def _cross(partner: _Levels, own: _Levels) -> Counts:
    """Rows counted by both levels. Where the table would be large, the rarest levels merge."""
    rows, columns = partner.size, own.size
    while rows * columns > _MAX_CELLS:
        rows, columns = (rows * 3 // 4, columns) if rows > columns else (rows, columns * 3 // 4)
    both = (partner.of_rows != ABSENT) & (own.of_rows != ABSENT)
    cells = np.minimum(partner.of_rows, rows - 1) * columns + np.minimum(own.of_rows, columns - 1)
    return np.bincount(cells[both], minlength=rows * columns).reshape(rows, columns)


def _if_independent(counts: Counts) -> NDArray[np.float64]:
    return np.outer(counts.sum(axis=1), counts.sum(axis=0) / max(counts.sum(), 1))


def _dependence(counts: Counts) -> float:
    """The log-likelihood that the partner adds, less Akaike's price for the table's size."""
    seen = counts > 0
    gain = np.sum(counts[seen] * np.log(counts[seen] / _if_independent(counts)[seen]))
    return float(gain - (seen.any(axis=0).sum() - 1) * (seen.any(axis=1).sum() - 1))


def _table(position: int, partner: _Levels, counts: Counts) -> Words:
    shares = _shares_as_rare(counts)
    if position != NO_PARTNER:
        # A pair that chance alone would have kept apart is only as rare as the value itself.
        alone = _shares_as_rare(counts.sum(axis=0, keepdims=True))
        shares = np.maximum(shares, alone * np.exp(-_if_independent(counts)))
    sections = {"edges": [partner.edges], "surprises": [-np.log(shares).astype(np.float32)]}
    return pack(TABLE, sections, partner=position, rows=len(counts), columns=counts.shape[1])


def _shares_as_rare(counts: Counts) -> NDArray[np.float64]:
    """For each cell, the share of its row in cells that are no fuller, give or take chance.

    Cells seen once tell how often new ones turn up (Good and Turing).
    """
    rows, columns = counts.shape
    totals = counts.sum(axis=1, keepdims=True)
    ordered = np.sort(counts, axis=1)
    apart = np.arange(rows)[:, None] * (counts.max() + 1)  # Lets one search serve every row.
    alike = np.minimum(counts + 3 * np.sqrt(counts), counts.max())
    last = np.searchsorted((ordered + apart).ravel(), alike + apart, side="right") - 1
    as_rare = ordered.cumsum(axis=1).ravel()[last.reshape(rows, columns)]
    new = (counts == 1).sum(axis=1, keepdims=True) + _NEVER_SEEN
    return np.asarray((as_rare + new) / (totals + new))
