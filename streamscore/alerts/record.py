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


class Alert(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    schema: int = SCHEMA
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


encode_alert = msgspec.json.Encoder().encode
decode_alert = msgspec.json.Decoder(Alert).decode
