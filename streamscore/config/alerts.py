"""When an event alerts, and what its alert may carry."""

from typing import Literal

from streamscore.config.section import Section


class AlertsConfig(Section, frozen=True):
    rank: float | None = None
    event_fields: Literal["all"] | tuple[str, ...] = "all"
