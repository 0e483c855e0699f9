"""Which of an event's values may leave the events topic."""

from typing import Literal

from streamscore.events.fields import parse_field

EventFields = Literal["all"] | tuple[str, ...]


def may_carry(event_fields: EventFields, feature: str) -> bool:
    """Whether a feature's value follows from what `alerts.event_fields` lists.

    >>> [may_carry(("http", "ts"), name) for name in ("http.bytes", "hour(ts)", "http_user")]
    [True, True, False]
    """
    if event_fields == "all" or feature in event_fields:
        return True
    path = parse_field(feature).path
    whole = [field.path for field in map(parse_field, event_fields) if field.function is None]
    return any(path == listed or path.startswith((f"{listed}.", f"{listed}[")) for listed in whole)
