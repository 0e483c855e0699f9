"""An incident as it stands on the incidents topic."""

from datetime import datetime
from typing import Literal

import msgspec

from streamscore.alerts.incidents.likeness import Direction, Likeness
from streamscore.alerts.record import Alert, Source

SCHEMA = 1

Status = Literal["open", "update", "close"]
Trigger = Literal["excess", "extreme", "overflow"]


class Peak(msgspec.Struct, frozen=True):
    rank: float
    outlier_factor: float
    time: datetime


class Incident(msgspec.Struct, frozen=True, kw_only=True):
    """The whole state of an incident, so that its latest record is all that a reader needs."""

    schema: int = SCHEMA
    id: str
    status: Status
    trigger: Trigger
    key: dict[str, str | None]
    feature: str | None
    direction: Direction | None
    alerts: int
    first_time: datetime
    last_time: datetime
    peak: Peak
    example: Alert
    """The alert at the peak."""
    counted_to: Source
    """The last record of the alerts topic that this incident holds."""

    @property
    def likeness(self) -> Likeness:
        return Likeness(tuple(self.key.items()), self.feature, self.direction)

    @property
    def subject(self) -> str:
        """The key in words."""
        if self.trigger == "overflow":
            return "many keys"
        return ", ".join(f"{field}={value}" for field, value in self.key.items()) or "all events"


encode_incident = msgspec.json.Encoder().encode
decode_incident = msgspec.json.Decoder(Incident).decode
