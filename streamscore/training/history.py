"""What training knows of its input: a sample of each key's rows, and counts of the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from streamscore.events.batch import Key
from streamscore.events.keys import key_name
from streamscore.model.rows import Rows

Places = NDArray[np.intp]

SECONDS_A_DAY = 86_400
_STRAY_TIMES = 0.005


@dataclass(frozen=True)
class History:
    rows: Rows
    """The sample, in the order in which it came."""
    times: NDArray[np.float64]
    """NaN where there is none."""
    keys: Sequence[Key]
    """Sorted, so that their order doesn't depend on the source."""
    places: Sequence[Places]
    """Where each key's rows are in the sample, in random order."""
    seen: NDArray[np.int64]
    """How many rows each key had, sampled or not."""
    vocabularies: tuple[tuple[str, ...], ...]
    refused_rows: int
    excluded_rows: int

    @cached_property
    def names(self) -> list[str]:
        return list(map(key_name, self.keys))

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """When the history began and ended, whatever a few events with a wrong clock claim."""
        times = self.times[~np.isnan(self.times)]
        if not len(times):
            return None
        first, last = np.quantile(times, [_STRAY_TIMES, 1 - _STRAY_TIMES])
        beyond = (last - first) * _STRAY_TIMES / (1 - 2 * _STRAY_TIMES)
        return float(first - beyond), float(last + beyond)

    @property
    def days(self) -> float | None:
        first, last = self.span or (0, 0)
        return (last - first) / SECONDS_A_DAY or None
