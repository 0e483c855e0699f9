"""An alert as it stands on the alerts topic."""

from datetime import datetime

import msgspec

SCHEMA = 1


class Reason(msgspec.Struct, frozen=True, gc=False):
    """A feature's part in an outlier factor: numbers in the user's units, or category names."""

    feature: str
    observed: float | str | None
    expected: float | str | None
    share: float


class Source(msgspec.Struct, frozen=True, gc=False):
    topic: str
    partition: int
    offset: int


class Traffic(msgspec.Struct, frozen=True, gc=False):
    """The events of this key that the worker scored since its last alert, and over how long."""

    events: int
    seconds: float


class Alert(msgspec.Struct, frozen=True, gc=False, tag_field="schema", tag=SCHEMA):
    id: str
    time: datetime
    key: dict[str, str | None]
    rank: float
    threshold: float
    outlier_factor: float
    cluster: int
    code: tuple[int, ...]
    model: str
    fallback: bool
    bundle: str
    missing: tuple[str, ...]
    known_group: str | None
    reasons: tuple[Reason, ...]
    """The largest share first."""
    source: Source
    event: msgspec.Raw
    """The original event as JSON, or `null` if it would make the alert too large to publish."""
    traffic: Traffic | None = None


encode_alert = msgspec.json.Encoder().encode
decode_alert = msgspec.json.Decoder(Alert).decode
