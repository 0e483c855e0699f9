"""Leaving confirmed incidents out of the history."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.names import find_key
from streamscore.config.training import Exclusion, TrainingConfig
from streamscore.errors import UserError
from streamscore.events.batch import Batch
from streamscore.events.keys import key_name
from streamscore.events.values import BadValueError, as_text, as_time


class Exclusions:
    def __init__(self, training: TrainingConfig) -> None:
        self._spans = [(as_text(each.key), *_span(each)) for each in training.exclude]
        self._excluded_keys: set[str] = set()
        self.rows = 0

    def narrow(self, batch: Batch, usable: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Which of the usable rows are in no excluded span."""
        if not self._spans:
            return usable
        if batch.times is None:
            raise UserError("`training.exclude` needs the events' time. Set `events.time`.")
        names = np.array(list(map(key_name, batch.keys.values)), object)
        for key, since, until in self._spans:
            excluded = usable & (batch.times >= since) & (batch.times < until)
            if key is not None:
                excluded &= (names == key)[batch.keys.codes]
                if excluded.any():
                    self._excluded_keys.add(key)
            self.rows += int(excluded.sum())
            usable = usable & ~excluded
        return usable

    def require_known_keys(self, names: Sequence[str]) -> None:
        for key, _, _ in self._spans:
            if key is not None and key not in self._excluded_keys:
                find_key(key, names, "training.exclude")


def _span(exclusion: Exclusion) -> tuple[float, float]:
    try:
        since, until = (as_time(str(time)) for time in exclusion.span)
    except BadValueError as error:
        raise UserError(f"In `training.exclude`: {error}") from None
    if not since < until:
        raise UserError(
            f"In `training.exclude`: `since` ({exclusion.since}) must come before `until` "
            f"({exclusion.until})."
        )
    return since, until
