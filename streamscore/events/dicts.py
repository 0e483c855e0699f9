"""Python dicts as events: many into a `Batch`, or one at a time."""

from collections.abc import Callable, Iterable, Mapping
from math import isnan
from typing import Any

from streamscore.config.events import EventsConfig
from streamscore.errors import UserError
from streamscore.events.batch import Batch, Cause, Key, Refusal
from streamscore.events.columns import TEXTS
from streamscore.events.fields import Field, value_at
from streamscore.events.layout import NO_FEATURES, Layout, bad_value, clock_part
from streamscore.events.levels import Level
from streamscore.events.values import BadValueError, as_length, as_number, as_text, as_time

Event = Mapping[Any, Any]
Row = tuple[Key, list[float], tuple[str | None, ...]]
"""One event's key, numbers and categories, as a `Batch` would hold them."""

NOT_AN_OBJECT = Refusal(Cause.MALFORMED, "the event is not an object with named fields")


class RefusedError(UserError):
    """One event that can't be scored."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.message)
        self.refusal = refusal


class DictReader:
    def __init__(self, events: EventsConfig) -> None:
        self._layout = layout = Layout(events)
        # A field with a function gets a name that no event has, and so takes the general route.
        self._flat_features = [object() if f.function else f.path for f in layout.features]
        self._flat_key = layout.key[0].path if _is_plain_key(layout) else object()

    def batch(self, events: Iterable[Event]) -> Batch:
        return dicts_batch(list(events), self._layout)

    def one(self, event: Event) -> Row:
        """Read one event, without its time. Raises `RefusedError` where a batch would refuse."""
        layout, get = self._layout, event.get
        numbers = []
        try:
            for name in self._flat_features:
                numbers.append(float(get(name)))  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            numbers = [_read(number_of, event, field) for field in layout.features]
        categories: tuple[str | None, ...] = ()
        if layout.categorical:
            categories = tuple([_read(_text, event, field) for field in layout.categorical])
        if (not numbers or isnan(numbers[0])) and all(map(isnan, numbers)) and not any(categories):
            raise RefusedError(NO_FEATURES)
        if not layout.key:
            return (), numbers, categories
        if type(raw := get(self._flat_key)) is str:
            return (TEXTS[raw],), numbers, categories
        return tuple([self._key_part(event, field) for field in layout.key]), numbers, categories

    def _key_part(self, event: Event, field: Field) -> str | None:
        try:
            text = _text(value_at(event, field.path), field.function)
        except BadValueError:
            return None
        grouping = self._layout.groupings.get(field.name)
        return grouping.of(text) if grouping else text


def dicts_batch(events: list[Any], layout: Layout) -> Batch:
    refused = {}
    if set(map(type, events)) != {dict}:
        refused = {row: NOT_AN_OBJECT for row, e in enumerate(events) if not isinstance(e, Mapping)}
    return layout.batch(Level(events).columns(layout.paths), refused)


def _is_plain_key(layout: Layout) -> bool:
    return len(layout.key) == 1 and not layout.key[0].function and not layout.groupings


def _read(meaning: Callable[[object, str | None], Any], event: Event, field: Field) -> Any:
    try:
        return meaning(value_at(event, field.path), field.function)
    except BadValueError as error:
        raise RefusedError(bad_value(field, str(error))) from None


def number_of(value: object, function: str | None) -> float:
    """A raw value as a number, through a field's function if it has one."""
    if function is None:
        return as_number(value)
    return float(as_length(value)) if function == "length" else clock_part(function, as_time(value))


def _text(value: object, function: str | None) -> str | None:
    if function is None:
        return TEXTS[value] if type(value) in (str, int) else as_text(value)
    return as_text(number_of(value, function))
