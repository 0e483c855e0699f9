"""A summary of some alerts, in constant space."""

from dataclasses import dataclass
from typing import Self

from streamscore.alerts.record import Alert, Source


@dataclass(frozen=True, slots=True)
class Tally:
    alerts: int
    first_time: float
    last_time: float
    peak: Alert
    counted_to: Source

    @classmethod
    def of(cls, alert: Alert, position: Source) -> Self:
        time = alert.time.timestamp()
        return cls(1, time, time, alert, position)

    def __add__(self, later: "Tally") -> "Tally":
        return Tally(
            self.alerts + later.alerts,
            min(self.first_time, later.first_time),
            max(self.last_time, later.last_time),
            max(self.peak, later.peak, key=_severity),
            later.counted_to,
        )

    def distance(self, other: "Tally") -> float:
        """Seconds of event time between two tallies; zero where they overlap."""
        return max(other.first_time - self.last_time, self.first_time - other.last_time, 0.0)


def _severity(alert: Alert) -> tuple[float, float]:
    return alert.rank, alert.outlier_factor
