"""All that a detector can say about one event."""

from dataclasses import dataclass

from streamscore.alerts.record import Reason

NO_OPINION = 0.5
"""The rank given where there is no model yet, or nothing in the event to judge."""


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
