"""How alerts are grouped into incidents, and who is told."""

from typing import Annotated

from msgspec import Meta

from streamscore.config.section import Section

Seconds = Annotated[float, Meta(gt=0)]


class AlertmanagerConfig(Section, frozen=True):
    url: Annotated[str, Meta(pattern=r"^https?://[^@\s]+$")]
    headers: dict[str, Annotated[str, Meta(pattern=r"\A[ -~]*\Z")]] = {}
    recent_seconds: Seconds = 600

    def __repr__(self) -> str:
        return f"AlertmanagerConfig(url={self.url!r}, ...)"  # the headers hold credentials


class IncidentsConfig(Section, frozen=True):
    quiet_seconds: Seconds = 300
    update_seconds: Seconds = 30
    max_open: Annotated[int, Meta(ge=1)] = 50
    alertmanager: AlertmanagerConfig | None = None
