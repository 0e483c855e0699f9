"""How much of its key's traffic stands behind each alert.

Five alerts mean nothing among 5,000 events and a lot among five. Only the scorer sees the events
that don't alert, so it counts them for whoever reads the alerts.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from streamscore.alerts.record import Traffic
from streamscore.events.batch import Coded, Key
from streamscore.model.compiled import compiled

# Keys are hashed into a fixed table, so that no number of them can exhaust the memory.
_SLOTS = 2**20


class TrafficCounter:
    """Counts each key's events from one alert to the next. Give it every batch, in order."""

    def __init__(self) -> None:
        self._events = np.zeros(_SLOTS, np.int64)
        self._since: NDArray[np.float64] | None = None

    def count(
        self, keys: Coded[Key], alert: NDArray[np.bool_], start: float, times: Sequence[float]
    ) -> list[Traffic]:
        """One `Traffic` an alert, given the times of the batch's first event and of its alerts."""
        if self._since is None:
            self._since = np.full(_SLOTS, start)
        slots = np.fromiter(map(hash, keys.values), np.int64, len(keys.values)) % _SLOTS
        events, seconds = _count(
            slots, keys.codes, alert, np.asarray(times, np.float64), self._events, self._since
        )
        return list(map(Traffic, events.tolist(), seconds.tolist()))


@compiled
def _count(
    slots: NDArray[np.int64],
    key_codes: NDArray[np.int32],
    alert: NDArray[np.bool_],
    times: NDArray[np.float64],
    counted: NDArray[np.int64],
    since: NDArray[np.float64],
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    events, seconds = np.empty(len(times), np.int64), np.empty(len(times))
    found = 0
    for row in range(len(key_codes)):
        slot = slots[key_codes[row]]
        counted[slot] += 1
        if alert[row]:
            events[found] = counted[slot]
            seconds[found] = round(max(times[found] - since[slot], 0.0), 3)
            counted[slot], since[slot] = 0, times[found]
            found += 1
    return events, seconds
