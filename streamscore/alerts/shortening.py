"""Smaller forms of an alert that is too large to publish."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from streamscore.alerts.record import Alert, Reason

LONGEST_TEXT = 100
NO_EVENT = msgspec.Raw(b"null")


def shorter_forms(alert: Alert) -> Iterator[Alert]:
    """Each gives up more than the last. All keep the scores, the id and the source."""
    alert = replace(alert, event=NO_EVENT)
    yield alert
    key = {field: value and value[:LONGEST_TEXT] for field, value in alert.key.items()}
    reasons = tuple(map(_shorter_reason, alert.reasons))
    alert = replace(alert, key=key, model=alert.model[:LONGEST_TEXT], reasons=reasons)
    yield alert
    yield replace(alert, missing=(), reasons=reasons[:1])


def _shorter_reason(reason: Reason) -> Reason:
    observed, expected = (
        value[:LONGEST_TEXT] if isinstance(value, str) else value
        for value in (reason.observed, reason.expected)
    )
    return replace(reason, observed=observed, expected=expected)
