"""Following paths through all the events of a batch at once."""

from collections.abc import Iterable
from typing import Any

from streamscore.events.fields import first_steps, member_of


class Level:
    """What each event holds at one place in its tree: Python values, None where absent.

    A decoder with a tree of its own overrides `_descend`.
    """

    def __init__(self, values: list[Any]) -> None:
        self.values = values
        self._members: dict[str | int, Level | None] = {}

    def columns(self, paths: Iterable[str]) -> dict[str, list[Any]]:
        """For each path, what `value_at` gives for each event."""
        return {path: self._find(path) or [None] * len(self.values) for path in paths}

    def _find(self, path: str) -> list[Any] | None:
        found = None
        for member, rest in first_steps(path):
            if member not in self._members:
                self._members[member] = self._descend(member)
            if level := self._members[member]:
                values = level._find(rest) if rest else level._leaves()
                found = _first_present(found, values) if found and values else found or values
        return found

    def _leaves(self) -> list[Any]:
        return self.values

    def _descend(self, member: str | int) -> "Level | None":
        """The level below, or None if no event has this member."""
        if isinstance(member, str):
            try:
                return level_of([value.get(member) for value in self.values])
            except AttributeError:
                pass
        return level_of([None if v is None else member_of(v, member) for v in self.values])


def level_of(values: list[Any]) -> Level | None:
    return None if all_absent(values) else Level(values)


def all_absent(values: list[Any]) -> bool:
    for value in values:  # noqa: SIM110 - a generator would cost three times as much
        if value is not None:
            return False
    return True


def _first_present(preferred: list[Any], others: list[Any]) -> list[Any]:
    pairs = zip(preferred, others, strict=True)
    return [other if value is None else value for value, other in pairs]
