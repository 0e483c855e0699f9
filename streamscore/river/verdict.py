"""All that a detector can say about one event."""

from dataclasses import dataclass

from streamscore.alerts.record import Reason

NO_OPINION = 0.0
"""The rank where there is no model yet, or nothing in the event to judge.

River's `QuantileFilter` would take any other constant for an anomaly, and never let it be learned.
"""


@dataclass(frozen=True, slots=True)
class Verdict:
    """Each field means what it does in an alert."""

    rank: float
    alert: bool
    outlier_factor: float
    cluster: int
    code: tuple[int, ...]
    fallback: bool
    missing: tuple[str, ...]
    reasons: tuple[Reason, ...]
    known_group: str | None = None
