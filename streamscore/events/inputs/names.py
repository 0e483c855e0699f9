"""Finding the column that a field's path means."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property

from streamscore.errors import UserError
from streamscore.events.fields import first_steps

_LISTED = 20


def folded(name: str) -> str:
    """A name without the differences that retyping it makes.

    >>> folded(" Src Bytes ") == folded("src_bytes")
    True
    """
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


class Names:
    """The column names of one table."""

    def __init__(self, names: Sequence[str], owner: str) -> None:
        self.listed = names
        self._owner = owner
        self._unique = dict(zip(names, range(len(names)), strict=True))
        if len(self._unique) < len(names):
            self._unique = {name: at[0] for name, at in _positions(names).items() if len(at) == 1}

    def exactly(self, names: Sequence[str]) -> list[int] | None:
        """The positions of these names, if each is one column's to the letter."""
        try:
            return list(map(self._unique.__getitem__, names))
        except KeyError:
            return None

    def start(self, path: str) -> tuple[int, str]:
        """The column in which `path` begins, and the rest of the path from there."""
        for member, rest in first_steps(path):
            if member in self._unique:
                return self._unique[str(member)], rest
        for member, rest in first_steps(path):
            if positions := self._folded.get(folded(str(member))):
                return self._only(positions, path), rest
        raise self._lacks(path)

    def _only(self, positions: list[int], path: str) -> int:
        if len(positions) > 1:
            numbers = " and ".join(str(position + 1) for position in positions)
            raise UserError(
                f"{self._owner}: columns {numbers} could each be `{path}`. Rename all but one."
            )
        return positions[0]

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        return _positions([folded(name) for name in self.listed])

    def _lacks(self, path: str) -> UserError:
        if near := get_close_matches(folded(path), self._folded, n=1):
            hint = f"Did you mean `{self.listed[self._folded[near[0]][0]]}`?"
        else:
            shown = ", ".join(f"`{name[:60]}`" for name in self.listed[:_LISTED]) or "none"
            hint = f"Its columns are {shown}{' and more' if len(self.listed) > _LISTED else ''}."
        return UserError(f"{self._owner} has no column `{path}`. {hint}")


def distinct(names: Sequence[str]) -> list[str]:
    """Names for a format that allows each only once.

    >>> distinct(["a", "a", "a_2"])
    ['a', 'a_3', 'a_2']
    """
    taken = set(names)
    chosen: dict[str, None] = {}
    for name in names:
        free, copy = name, 1
        while free in chosen or (copy > 1 and free in taken):
            copy += 1
            free = f"{name}_{copy}"
        chosen[free] = None
    return list(chosen)


def _positions(names: Sequence[str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(name, []).append(position)
    return positions
