"""When an event alerts, and what its alert may carry."""

from typing import Annotated, Literal

import msgspec

from streamscore.config.section import Section

Rank = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Threshold(Section, frozen=True):
    """A rank above which events alert, or a budget of alerts a day from which it follows."""

    rank: Rank | None = None
    per_day: Annotated[float, msgspec.Meta(gt=0)] | None = None

    def __post_init__(self) -> None:
        if self.rank is not None and self.per_day is not None:
            raise ValueError("Give `rank` or `per_day`, not both")

    @property
    def is_set(self) -> bool:
        return self.rank is not None or self.per_day is not None


class AlertsConfig(Threshold, frozen=True):
    keys: dict[str | int, Threshold | Rank] = {}
    event_fields: Literal["all"] | tuple[str, ...] | None = None

    def overridden_by(self, other: "AlertsConfig | None") -> "AlertsConfig":
        """These settings, but for those that `other` gives.

        A new general threshold replaces the per-key ones too, so that it holds for every key.
        """
        if other is None:
            return self
        general = other if other.is_set else self
        return AlertsConfig(
            rank=general.rank,
            per_day=general.per_day,
            keys={str(name): own for name, own in (*general.keys.items(), *other.keys.items())},
            event_fields=self.event_fields if other.event_fields is None else other.event_fields,
        )
