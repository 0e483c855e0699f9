"""What a sample's events hold at each path."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamscore.events import columns
from streamscore.events.fields import field_name
from streamscore.events.values import as_text

_LONGEST_TUPLE = 16
_DEEPEST = 32
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")


@dataclass
class Leaf:
    path: str
    values: dict[int, Any]
    """By row, for the rows that have one."""
    is_length: bool = False

    @property
    def name(self) -> str:
        """As a config spells it."""
        return f"length({field_name(self.path)})" if self.is_length else field_name(self.path)

    @cached_property
    def words(self) -> list[str]:
        """The words of the path's last part: `net.srcPort` has `src` and `port`."""
        return [word.lower() for word in _WORD.findall(self.path.rpartition(".")[2])]

    @cached_property
    def texts(self) -> dict[int, str]:
        spelled = zip(self.values, map(as_text, self.values.values()), strict=True)
        return {row: text for row, text in spelled if text is not None}

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.texts.values())

    @cached_property
    def rows(self) -> NDArray[np.intp]:
        return np.fromiter(self.values, np.intp)

    @cached_property
    def as_numbers(self) -> tuple[columns.Floats, list[Any]]:
        """A number for each of `rows`, and the values that are not numbers."""
        listed, problems = list(self.values.values()), columns.Problems()
        return columns.numbers(listed, problems), [listed[place] for place in problems]

    @cached_property
    def as_times(self) -> columns.Floats | None:
        """Epoch seconds for each of `rows`, if every value is a time."""
        listed, problems = list(self.values.values()), columns.Problems()
        columns.times(listed[:8], problems)
        seconds = None if problems else columns.times(listed, problems)
        return None if problems else seconds


def leaves(events: Sequence[Mapping[Any, Any]]) -> list[Leaf]:
    """Every path to single values, in order of appearance. A list counts by its length.

    >>> events = [{"a": {"b": 1}, "at": [1, 2], "tags": []}, {"at": [3, 4], "tags": ["x"]}]
    >>> [leaf.name for leaf in leaves(events)]
    ['a.b', 'at[0]', 'at[1]', 'length(tags)']
    """
    found: dict[str, Leaf] = {}
    for leaf in _members("", dict(enumerate(events)), 0):
        if leaf.name in found:  # flat in some events, and nested in others
            leaf.values = dict(sorted((leaf.values | found[leaf.name].values).items()))
        found[leaf.name] = leaf
    return list(found.values())


def _members(prefix: str, objects: Mapping[int, Any], depth: int) -> Iterator[Leaf]:
    members: dict[str, dict[int, Any]] = defaultdict(dict)
    for row, holder in objects.items():
        for name, value in holder.items():
            values = members[str(name)]
            if value is not None:
                values[row] = value.tolist() if isinstance(value, np.ndarray) else value
    for name, values in members.items():
        if name and depth < _DEEPEST:
            yield from _below(prefix + name, values, depth + 1)


def _below(path: str, values: dict[int, Any], depth: int) -> Iterator[Leaf]:
    kinds = set(map(type, values.values()))
    if not any(issubclass(kind, Mapping | list | tuple | set) for kind in kinds):
        yield Leaf(path, values)
    elif all(issubclass(kind, Mapping) for kind in kinds):
        yield from _members(f"{path}.", values, depth)
    elif kinds <= {list, tuple} and _is_tuple(values) and depth < _DEEPEST:
        for index in range(len(next(iter(values.values())))):
            elements = {row: v[index] for row, v in values.items() if v[index] is not None}
            yield from _below(f"{path}[{index}]", elements, depth + 1)
    else:
        yield lengths_of(Leaf(path, values))


def lengths_of(leaf: Leaf) -> Leaf:
    lengths = columns.lengths(list(leaf.values.values())).tolist()
    return Leaf(leaf.path, dict(zip(leaf.values, lengths, strict=True)), is_length=True)


def _is_tuple(lists: dict[int, Any]) -> bool:
    """Whether each place has a meaning of its own, as in a pair of coordinates."""
    lengths = set(map(len, lists.values()))
    return len(lengths) == 1 and 0 < min(lengths) <= _LONGEST_TUPLE
