"""Which fields an online detector reads: those it was told to, or those that it meets."""

from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from math import isnan
from numbers import Real

import numpy as np

from streamscore.config.events import EventsConfig
from streamscore.events.batch import Cause
from streamscore.events.dicts import DictReader, Event, RefusedError, Row
from streamscore.events.fields import field_name, parse_field
from streamscore.events.values import BadValueError, as_number, as_time

MAX_INFERRED = 2000
_MAX_DEPTH = 8


class NamedFields:
    def __init__(self, events: EventsConfig) -> None:
        self.numeric, self.categorical = events.features, events.categorical
        self.reader = DictReader(events)
        # River names an array's columns 0, 1, 2, and a config can only name them as text.
        self._numbered = any(name.isdigit() for name in events.feature_names + events.key_fields)

    def notice(self, event: Event) -> None:
        """Named fields never change."""

    def read(self, event: Event) -> Row | None:
        """None for an event with none of the features."""
        try:
            return self.reader.one(with_text_names(event) if self._numbered else event)
        except RefusedError as error:
            if error.refusal.cause is Cause.NO_FEATURES:
                return None
            raise


class InferredFields:
    """A field's first value decides its kind. New ones go last, so old rows keep their meaning."""

    def __init__(self, key: tuple[str, ...], categorical: tuple[str, ...]) -> None:
        self.numeric: tuple[str, ...] = ()
        self.categorical = categorical
        self._key = key
        self._known: set[object] = {parse_field(name).path for name in (*key, *categorical)}
        self._plain = True
        """Whether the events so far were flat, and had text for names."""
        self._reader = self._new_reader()

    def notice(self, event: Event) -> None:
        """Take up any field that is new."""
        if self._known.issuperset(event) or len(self._known) >= MAX_INFERRED:
            return
        new = {path: value for path, value in _leaves(event) if path not in self._known}
        kinds = {path: kind for path in sorted(new) if path and (kind := _kind_of(new[path]))}
        if paths := list(kinds)[: MAX_INFERRED - len(self._known)]:
            self.numeric += tuple(field_name(path) for path in paths if kinds[path] is float)
            self.categorical += tuple(field_name(path) for path in paths if kinds[path] is str)
            self._known.update(paths)
            self._plain = self._plain and all(path in event for path in paths)
            self._reader = self._new_reader()
        self._known.update(name for name in event if str(name) in self._known)
        self._known.update(name for name in event if _is_skipped(event[name]))

    def read(self, event: Event) -> Row | None:
        """Nobody vouched for these fields, so a value of another kind counts as absent."""
        if self._reader is None:
            return None
        if not self._plain:
            event = dict(_leaves(event))
        while True:
            try:
                return self._reader.one(event)
            except RefusedError as error:
                if error.refusal.field not in event:
                    return None
                event = {name: event[name] for name in event if name != error.refusal.field}

    def _new_reader(self) -> DictReader | None:
        if not self.numeric and not self.categorical:
            return None
        events = EventsConfig(features=self.numeric, categorical=self.categorical, key=self._key)
        return DictReader(events)


def with_text_names(event: Event) -> Event:
    return {str(name): value for name, value in event.items()}


def _leaves(event: Event, prefix: str = "", depth: int = 1) -> Iterator[tuple[str, object]]:
    for name, value in event.items():
        if not isinstance(value, Mapping):
            yield f"{prefix}{name}", value
        elif depth < _MAX_DEPTH:
            yield from _leaves(value, f"{prefix}{name}.", depth + 1)


def _kind_of(value: object) -> type | None:
    """None for what is absent, and for lists, times and other objects."""
    if not isinstance(value, str | Real | Decimal | np.bool_):
        return None
    try:
        return None if isnan(as_number(value)) else float
    except BadValueError:
        if not isinstance(value, str):
            return float
        return None if _is_time(value) else str


def _is_skipped(value: object) -> bool:
    return isinstance(value, list | date) or (isinstance(value, str) and _is_time(value))


def _is_time(text: str) -> bool:
    try:
        return not isnan(as_time(text))
    except BadValueError:
        return False
