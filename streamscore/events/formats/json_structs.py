"""msgspec types that parse just the wanted paths of a JSON event and skip the rest."""

import re
from collections import defaultdict
from functools import cache, reduce
from operator import iadd
from typing import Any

import msgspec
from msgspec.structs import astuple

from streamscore.events.fields import first_steps
from streamscore.events.levels import Level, all_absent

_NOT_FOR_A_STRUCT = re.compile(r'["\\\x00-\x1f]')


class Shape:
    """The type of an object, with a member for each way to start along each path.

    A leaf takes any value, so that `values` alone says what it means.
    """

    def __init__(self, rests: dict[str, set[str]]) -> None:
        self.positions = {name: position for position, name in enumerate(rests)}
        self.inner = {name: shape_for(frozenset(paths)) for name, paths in rests.items()}
        renames = {f"member{position}": name for position, name in enumerate(rests)}
        members = [(slot, _member_type(self.inner[name]), None) for slot, name in renames.items()]
        self.type = msgspec.defstruct("Event", members, rename=renames, gc=False)
        self.empty = self.type()


@cache
def shape_for(paths: frozenset[str]) -> Shape | None:
    """None where the value must be kept whole: a leaf, an array, or an awkward name."""
    if "" in paths:
        return None
    rests: dict[str, set[str]] = defaultdict(set)
    for path in sorted(paths):
        for member, rest in first_steps(path):
            if isinstance(member, int) or _NOT_FOR_A_STRUCT.search(member):
                return None
            rests[member].add(rest)
    return Shape(rests)


def level_for(values: list[Any], shape: Shape | None) -> Level:
    return _StructLevel(values, shape) if shape else Level(values)


class _StructLevel(Level):
    def __init__(self, values: list[Any], shape: Shape) -> None:
        super().__init__(values)
        self._shape = shape
        try:
            self._cells = _flattened(values)
        except TypeError:
            kind, empty = shape.type, shape.empty
            self._cells = _flattened([value if type(value) is kind else empty for value in values])

    def _descend(self, member: str | int) -> Level | None:
        name, positions = str(member), self._shape.positions
        values = self._cells[positions[name] :: len(positions)]
        return None if all_absent(values) else level_for(values, self._shape.inner[name])


def _member_type(shape: Shape | None) -> Any:
    # Anything but an object on the way to a field makes that field absent, not the event bad.
    return shape.type | list[msgspec.Raw] | str | float | bool | None if shape else Any


def _flattened(structs: list[Any]) -> list[Any]:
    """Every member of every struct, row after row: cheaper than fetching them by name."""
    return reduce(iadd, map(astuple, structs), [])
