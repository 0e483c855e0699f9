"""Where metrics and health are served."""

from streamscore.config.section import Section


class MetricsConfig(Section, frozen=True):
    host: str = "127.0.0.1"
    port: int = 9464
