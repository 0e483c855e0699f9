"""Which fields of an event are read, and as what."""

from collections import Counter
from typing import Literal

from streamscore.config.section import Section
from streamscore.errors import UserError

MAX_FEATURES = 10_000
THE_REST: Literal["*"] = "*"

Members = Literal["*"] | tuple[str | int | float | bool, ...]
"""The values of a key field that share a model, or "*" for all that no other group lists."""


class EventsConfig(Section, frozen=True):
    features: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    key: str | tuple[str, ...] = ()
    groups: dict[str, dict[str, Members]] = {}
    """For a key field, its groups by name."""
    time: str | None = None

    def __post_init__(self) -> None:
        self._check_names()
        self._check_groups()

    @property
    def key_fields(self) -> tuple[str, ...]:
        return (self.key,) if isinstance(self.key, str) else self.key

    @property
    def feature_names(self) -> tuple[str, ...]:
        """Numeric features, then categorical ones: the order of every per-feature array."""
        return self.features + self.categorical

    def _check_names(self) -> None:
        names = self.feature_names
        if not names:
            raise UserError("Name at least one field in `features` or `categorical`")
        if len(names) > MAX_FEATURES:
            raise UserError(f"{len(names):,} features are more than the limit of {MAX_FEATURES:,}")
        if "" in (*names, *self.key_fields, self.time):
            raise UserError("A field's name is empty")
        for listed in (names, self.key_fields):
            for name, count in Counter(listed).items():
                if count > 1:
                    raise UserError(f"`{name}` is listed twice; keep one")

    def _check_groups(self) -> None:
        for field, groups in self.groups.items():
            if field not in self.key_fields:
                raise UserError(f"`groups` names `{field}`, which is not a field of `key`")
            if list(groups.values()).count(THE_REST) > 1:
                raise UserError(f'Only one group of `{field}` can take the rest ("*")')
