"""How many records the next poll may take."""

import math

_SMALLEST = 100


class BatchSize:
    """A batch too large for a slow cluster's transaction timeout would fail the same way for ever.

    >>> size = BatchSize(100_000)
    >>> size.polled(80_000); size.failed(); size.records
    20000
    >>> size.polled(20_000); size.records
    22000
    """

    def __init__(self, largest: int) -> None:
        self.records = self._largest = self._last = largest

    def polled(self, records: int) -> None:
        self._last = records
        if records >= self.records:
            self.records = min(self.records + math.ceil(self.records / 10), self._largest)

    def failed(self) -> None:
        self.records = min(max(self._last // 4, _SMALLEST), self._largest)
