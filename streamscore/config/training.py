"""Which rows of the history are learned from."""

from datetime import date, datetime
from typing import Annotated

import msgspec

from streamscore.config.section import Section


class NormalRange(Section, frozen=True):
    """Rows that are normal however much they look like a past incident."""

    features: Annotated[dict[str, tuple[float, float]], msgspec.Meta(min_length=1)]
    key: str | int | None = None

    def __post_init__(self) -> None:
        for name, (low, high) in self.features.items():
            if low > high:
                raise ValueError(f"The range of `{name}` must be [lowest, highest]")


class Exclusion(Section, frozen=True):
    """A confirmed incident: the rows from `since` up to, but not including, `until`."""

    since: object
    until: object
    key: str | int | None = None

    def __post_init__(self) -> None:
        if not all(isinstance(time, str | int | float | date | datetime) for time in self.span):
            raise ValueError("`since` and `until` must be times")

    @property
    def span(self) -> tuple[object, object]:
        return self.since, self.until


class TrainingConfig(Section, frozen=True):
    own_model_rows: Annotated[int, msgspec.Meta(ge=10)] = 100
    set_aside: bool = True
    normal: tuple[NormalRange, ...] = ()
    exclude: tuple[Exclusion, ...] = ()
    allow_refused: bool = False
