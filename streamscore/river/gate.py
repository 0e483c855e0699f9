"""Keeps a shift above the threshold from being learned as normal."""

from collections import deque
from statistics import median

import numpy as np
from numpy.typing import NDArray

from streamscore.river.table import EMPTY, Table

_WATCHED_REVIEWS = 10
_NEAR = 10
"""A near miss would alert under a threshold that passes this many times as much."""
_TOLERANCE = 5
"""How many times the expected number of alerts is still chance."""


class Gate:
    """An event that alerts is learned only once the traffic on both sides of it has been quiet.

    Never to learn one would cut off the tail of normal traffic a little more at every refit.
    """

    def __init__(self, threshold: float, withheld_reviews: int) -> None:
        self._threshold = threshold
        self._alerts: deque[int] = deque(maxlen=_WATCHED_REVIEWS)
        self._near_misses: deque[int] = deque(maxlen=_WATCHED_REVIEWS)
        self._waiting: deque[Table] = deque()
        self._withheld: deque[Table] = deque(maxlen=withheld_reviews)
        self.shift_length = 0
        """For how many events there have been too many alerts, less the quiet ones since."""

    def admit(self, events: Table, ranks: NDArray[np.float64]) -> list[Table]:
        """What may be learned now, of these events and earlier ones."""
        alerts = ranks > self._threshold
        near = ranks > 1 - _NEAR * (1 - self._threshold)
        self._alerts.append(int(alerts.sum()))
        self._near_misses.append(int((near & ~alerts).sum()))
        # Gradual drift brings near misses along with its alerts, and a jump does not.
        expected = sum(self._near_misses) / (_NEAR - 1)
        if sum(self._alerts) > _TOLERANCE * max(expected, 1):
            # When most events alert, the others are only the near edge of the same shift.
            suspect = alerts | (alerts.mean() > 0.5)
            self._withheld.extend(filter(len, [*self._waiting, events[suspect]]))
            self._waiting.clear()
            self.shift_length += len(events)
            return [events[~suspect]]
        # Counting down lets a shift that comes in bursts add up, so that it can't alert for ever.
        self.shift_length = max(self.shift_length - len(events), 0)
        if not self.shift_length:
            self._withheld.clear()
        self._waiting.append(events[alerts])
        cleared = self._waiting.popleft() if len(self._waiting) > _WATCHED_REVIEWS else EMPTY
        return [cleared, events[~alerts]]

    def drop_bursts(self) -> None:
        """A burst within a thin shift is another matter, and must not be learned along with it."""
        most = _TOLERANCE * median([len(table) for table in self._withheld] or [0])
        thin = [table for table in self._withheld if len(table) <= most]
        self._withheld = deque(thin, self._withheld.maxlen)

    def release(self) -> list[Table]:
        """Give up what was withheld, and start afresh."""
        withheld, self.shift_length = list(self._withheld), 0
        self._withheld.clear()
        self._alerts.clear()
        return withheld
