"""Why events scored as they did: the features that contribute most, observed and expected."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.bundle import Bundle
from streamscore.events.batch import Batch
from streamscore.model.rows import ABSENT, Rows
from streamscore.scoring.scores import BatchScores
from streamscore.scoring.verdicts import on_pool_scale

REASONS = 3


@dataclass(frozen=True, slots=True)
class Explanation:
    """Arrays with one row for each event. Features count in `EventsConfig.feature_names`."""

    code: list[list[int]]
    """The middle layer's levels, of which the cluster is the number."""
    missing: NDArray[np.bool_]
    """For every feature."""
    feature: NDArray[np.intp]
    """The leading features, the largest share first. The arrays below follow this one."""
    share: NDArray[np.float64]
    observed: NDArray[np.object_]
    expected: NDArray[np.object_]
    """Numbers in the user's units, category names, or None for an absent value."""


class Explainer:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        # The negative codes, unseen and absent, find no name at the end.
        self._names = [np.array([*v, None, None], object) for v in bundle.manifest.vocabularies]

    def explain(self, batch: Batch, scores: BatchScores, picked: NDArray[np.intp]) -> Explanation:
        models, table = self._bundle.models, self._bundle.routes
        rows, routes = scores.rows.take(picked), scores.route[picked]
        scaled = on_pool_scale(rows.numbers, routes, table.centres, table.spreads)
        slots = table.slots[routes]
        numbers, codes, shares = models.explain(Rows(scaled, rows.categories), slots)
        leading = np.argsort(-shares, axis=1, kind="stable")[:, :REASONS]
        observed = _leading_numbers(rows.numbers, leading)
        expected = _leading_numbers(
            numbers * table.spreads[routes] + table.centres[routes], leading
        )
        for feature, (column, names) in enumerate(zip(batch.categories, self._names, strict=True)):
            events, places = np.nonzero(leading == rows.numbers.shape[1] + feature)
            texts = map(column.values.__getitem__, column.codes[picked[events]].tolist())
            observed[events, places] = list(texts)
            expected[events, places] = names[codes[events, feature]]
        return Explanation(
            code=models.codes(scores.cluster[picked], slots),
            missing=np.hstack([np.isnan(rows.numbers), rows.categories == ABSENT]),
            feature=leading,
            share=np.take_along_axis(shares, leading, axis=1),
            observed=observed,
            expected=expected,
        )


def _leading_numbers(
    numbers: NDArray[np.float64], leading: NDArray[np.intp]
) -> NDArray[np.object_]:
    """None where the value is absent or the feature is a category."""
    values = np.full(leading.shape, np.nan)
    events, places = np.nonzero(leading < numbers.shape[1])
    values[events, places] = numbers[events, leading[events, places]]
    return np.where(np.isnan(values), np.array(None), values)
