"""What makes two alerts part of the same trouble."""

from typing import Literal, NamedTuple

from streamscore.alerts.record import Alert

Direction = Literal["high", "low", "unusual"]

# Keys are held in memory and become Alertmanager labels.
_LONGEST_KEY = 500


class Likeness(NamedTuple):
    """An alert's key, its leading reason and that reason's direction."""

    key: tuple[tuple[str, str | None], ...]
    feature: str | None
    direction: Direction | None


def likeness_of(alert: Alert) -> Likeness:
    key = tuple((field, value and value[:_LONGEST_KEY]) for field, value in alert.key.items())
    if not alert.reasons:
        return Likeness(key, None, "unusual")
    leading = alert.reasons[0]
    if isinstance(leading.observed, float) and isinstance(leading.expected, float):
        return Likeness(
            key, leading.feature, "high" if leading.observed > leading.expected else "low"
        )
    return Likeness(key, leading.feature, "unusual")


OVERFLOW = Likeness((), None, None)
"""Of the one incident that takes whatever would open past the limit."""
