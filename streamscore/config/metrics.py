"""Where metrics and health are served, and how much they tell."""

from typing import Annotated

from msgspec import Meta

from streamscore.config.section import Section


class MetricsConfig(Section, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 9464
    max_models: Annotated[int, Meta(ge=0)] = 20
    drift_window_seconds: Annotated[float, Meta(ge=1)] = 86_400
