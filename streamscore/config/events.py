"""Which fields of an event are read, and as what."""

from streamscore.config.section import Section


class EventsConfig(Section, frozen=True):
    features: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    key: str | tuple[str, ...] = ()
    time: str | None = None

    @property
    def key_fields(self) -> tuple[str, ...]:
        return (self.key,) if isinstance(self.key, str) else self.key

    @property
    def feature_names(self) -> tuple[str, ...]:
        """Numeric features, then categorical ones: the order of every per-feature array."""
        return self.features + self.categorical
