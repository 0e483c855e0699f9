"""The grammar of field names.

A *path* leads to a raw value: `bytes`, `http.response.bytes`, `answers[0]`. A *field* is a path,
or a function of one: `length(answers)`, `hour(ts)`, `weekday(ts)`.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

KAFKA_KEY = "$key"
HEADER_PREFIX = "$header."

_CALL = re.compile(r"(length|hour|weekday)\((.+)\)", re.DOTALL)
_QUOTED = re.compile(r"`(.+)`", re.DOTALL)
_ELEMENT = re.compile(r"\[(-?[0-9]{1,9})\](?:\.(?=.)|(?=\[)|\Z)", re.DOTALL)
_BOUNDARY = re.compile(r"(?<=.)(?:\.(?=.)|(?=\[-?[0-9]{1,9}\]))", re.DOTALL)


class Field(NamedTuple):
    name: str
    """As the config spells it."""
    path: str
    function: str | None = None


class Step(NamedTuple):
    member: str | int
    """The name of an object's member, or the index of an array's element."""
    rest: str
    """The path that is left to follow from there. Empty at the end."""


def parse_field(name: str) -> Field:
    """
    >>> parse_field("hour(event.created)")
    Field(name='hour(event.created)', path='event.created', function='hour')
    >>> parse_field("`length(cm)`").path
    'length(cm)'
    """
    call = _CALL.fullmatch(name)
    function, path = call.groups() if call else (None, name)
    quoted = _QUOTED.fullmatch(path)
    return Field(name, quoted[1] if quoted else path, function)


def field_name(path: str) -> str:
    """The name that reads `path` as it is, even if it looks like a function."""
    return path if parse_field(path).path == path else f"`{path}`"


def is_metadata(path: str) -> bool:
    """Whether a Kafka record holds this beside the event. In a file it is an ordinary column."""
    return path == KAFKA_KEY or path.startswith(HEADER_PREFIX)


@cache
def first_steps(path: str) -> tuple[Step, ...]:
    """Every way to start along a path. The first that leads to a value wins.

    A dot may part two names or belong to one, so that flat and nested events read alike.

    >>> [tuple(step) for step in first_steps("id.ports[0]")]
    [('id.ports[0]', ''), ('id.ports', '[0]'), ('id', 'ports[0]')]
    """
    cuts = reversed(list(_BOUNDARY.finditer(path)))
    steps = [Step(path, ""), *(Step(path[: cut.start()], path[cut.end() :]) for cut in cuts)]
    if element := _ELEMENT.match(path):
        steps.insert(0, Step(int(element[1]), path[element.end() :]))
    return tuple(steps)


def member_of(container: object, member: str | int) -> object:
    """An object's member or an array's element. None if there is no such thing."""
    if isinstance(member, str):
        return container.get(member) if isinstance(container, (dict, Mapping)) else None
    if isinstance(container, (list, tuple, np.ndarray)):  # pandas holds lists as arrays
        return container[member] if -len(container) <= member < len(container) else None
    return None


def value_at(event: object, path: str) -> object:
    """The raw value that a path leads to, or None.

    >>> value_at({"zones": {"example.org": {"codes": [200, 404]}}}, "zones.example.org.codes[-1]")
    404
    """
    for member, rest in first_steps(path):
        value = member_of(event, member)
        if rest and value is not None:
            value = value_at(value, rest)
        if value is not None:
            return value
    return None
