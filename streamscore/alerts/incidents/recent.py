"""The alerts read lately, by which a duplicate is known."""

from collections import OrderedDict

from streamscore.alerts.incidents.case import MEMORY_SECONDS


class RecentAlerts:
    def __init__(self) -> None:
        self._arrivals: OrderedDict[str, tuple[int, float]] = OrderedDict()

    def is_new(self, alert_id: str, offset: int, now: float) -> bool:
        if alert_id in self._arrivals:
            return False
        self._arrivals[alert_id] = offset, now
        return True

    def trim(self, most: int) -> None:
        while len(self._arrivals) > most:
            self._arrivals.popitem(last=False)

    def oldest_offset(self, now: float) -> int | None:
        while self._arrivals:
            offset, arrived = next(iter(self._arrivals.values()))
            if now - arrived < MEMORY_SECONDS:
                return offset
            self._arrivals.popitem(last=False)
        return None
