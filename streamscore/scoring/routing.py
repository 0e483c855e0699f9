"""From a batch's keys and categories to a bundle's numbers for them."""

from collections.abc import Mapping
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.routes import UNKNOWN_ROUTE
from streamscore.events.batch import Batch, Coded
from streamscore.model.rows import ABSENT, UNSEEN, Rows


class Router:
    def __init__(self, bundle: Bundle) -> None:
        self.routes_by_key = {key: route for route, key in enumerate(bundle.keys)}
        self.codes_by_value: list[dict[str | None, int]] = [
            {None: ABSENT, **{value: code for code, value in enumerate(vocabulary)}}
            for vocabulary in bundle.manifest.vocabularies
        ]

    def routes(self, batch: Batch) -> NDArray[np.int32]:
        return _looked_up(batch.keys, self.routes_by_key, UNKNOWN_ROUTE)

    def rows(self, batch: Batch) -> Rows:
        categories = np.empty((len(batch), len(self.codes_by_value)), np.int32)
        for feature, codes in enumerate(self.codes_by_value):
            categories[:, feature] = _looked_up(batch.categories[feature], codes, UNSEEN)
        return Rows(batch.numbers, categories)


def _looked_up(column: Coded[Any], numbers: Mapping[Any, int], otherwise: int) -> NDArray[np.int32]:
    """One look-up for each distinct value, not for each row."""
    found = map(numbers.get, column.values, repeat(otherwise))
    return np.fromiter(found, np.int32, len(column.values)).take(column.codes)
