"""Routing keys: values mapped into groups, and the names that people see."""

from collections.abc import Mapping, Sequence

import numpy as np

from streamscore.config.events import THE_REST, Members
from streamscore.errors import UserError
from streamscore.events.batch import Coded, Key
from streamscore.events.loops import expand, factorize, recode
from streamscore.events.values import as_text

ONLY_KEY = "all"
ABSENT = "(absent)"


def key_name(key: Key) -> str:
    """
    >>> [key_name(key) for key in [("http",), ("tcp", "80"), ("tcp", None), ()]]
    ['http', 'tcp/80', 'tcp/(absent)', 'all']
    """
    return "/".join(ABSENT if part is None else part for part in key) if key else ONLY_KEY


class Grouping:
    """The groups of one key field. An absent value joins none."""

    def __init__(self, groups: Mapping[str, Members]) -> None:
        self._listed: dict[str | None, str | None] = {None: None}
        self._rest: str | None = None
        for group, members in groups.items():
            if members == THE_REST:
                self._rest = as_text(group)
                continue
            for member in map(as_text, members):
                if self._listed.setdefault(member, as_text(group)) != as_text(group):
                    raise UserError(f"events.groups: `{member or ''}` can't also be in `{group}`.")

    def of(self, text: str | None) -> str | None:
        return self._listed.get(text, self._rest or text)

    def apply(self, column: Coded[str | None]) -> Coded[str | None]:
        return recode(column.codes, list(map(self.of, column.values)))


def combine(parts: Sequence[Coded[str | None]], rows: int) -> Coded[Key]:
    """One column of keys from a column for each key field."""
    if not parts:
        return Coded(np.zeros(rows, np.int32), [()])
    if len(parts) == 1:
        return Coded(parts[0].codes, list(zip(parts[0].values, strict=True)))
    return factorize(list(zip(*map(expand, parts), strict=True)))
