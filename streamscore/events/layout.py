"""The one place where columns of raw values become a `Batch`."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from streamscore.config.events import EventsConfig
from streamscore.events import columns, keys
from streamscore.events.batch import Batch, Cause, Coded, Refusal
from streamscore.events.columns import Column, Floats, Problems
from streamscore.events.fields import Field, parse_field

Seconds = TypeVar("Seconds", float, Floats)

NO_FEATURES = Refusal(Cause.NO_FEATURES, "the event has none of the features")
_FIRST_WEEKDAY = 3  # the epoch began on a Thursday


def clock_part(function: str, seconds: Seconds) -> Seconds:
    """The hour (0 to 23) or the weekday (0 is Monday), in UTC."""
    if function == "hour":
        return seconds // 3600 % 24
    return (seconds // 86400 + _FIRST_WEEKDAY) % 7


def bad_value(field: Field, problem: str) -> Refusal:
    return Refusal(Cause.BAD_VALUE, f"`{field.path}`: {problem}", field.path)


class Layout:
    """The fields that a config reads, and how they fill a `Batch`."""

    def __init__(self, events: EventsConfig) -> None:
        self.features = tuple(map(parse_field, events.features))
        self.categorical = tuple(map(parse_field, events.categorical))
        self.key = tuple(map(parse_field, events.key_fields))
        self.time = parse_field(events.time) if events.time else None
        self.groupings = {name: keys.Grouping(groups) for name, groups in events.groups.items()}
        others = (*self.categorical, *self.key, *filter(None, [self.time]))
        self.fields = (*self.features, *others)
        self.paths = tuple(dict.fromkeys(field.path for field in self.fields))
        """The raw columns that `batch` needs."""
        self.other_paths = tuple(dict.fromkeys(field.path for field in others))
        """Those that it needs if it is handed the numbers."""
        derived = any(field.function for field in self.features)
        self.plain_features = () if derived else tuple(field.path for field in self.features)
        """The columns that a source may hand over as the numbers, if they are numeric already."""

    def batch(
        self,
        raw: Mapping[str, Column],
        refused: Mapping[int, Refusal] | None = None,
        numbers: Floats | None = None,
    ) -> Batch:
        """Build a batch from a column for each of `paths`, and the rows refused so far."""
        reading = Reading(raw, refused)
        if numbers is None:
            numbers = self.numbers(reading, len(raw[self.paths[0]]))
        else:
            numbers = np.array(numbers, np.float64, order="C")  # a copy: refused rows are blanked
        categories = tuple(map(reading.texts, self.categorical))
        times = reading.times(self.time) if self.time else None
        for row in _featureless(numbers, categories).tolist():
            reading.refused.setdefault(row, NO_FEATURES)
        if reading.refused:
            numbers[list(reading.refused)] = np.nan
        key_column = keys.combine([self._key_part(raw, field) for field in self.key], len(numbers))
        return Batch(numbers, categories, key_column, times, dict(sorted(reading.refused.items())))

    def numbers(self, reading: "Reading", rows: int) -> Floats:
        numbers = np.empty((rows, len(self.features)))
        for position, field in enumerate(self.features):
            numbers[:, position] = reading.numbers(field)
        return numbers

    def _key_part(self, raw: Mapping[str, Column], field: Field) -> Coded[str | None]:
        # A reading of its own: a bad key sends the event to the fallback, and refuses nothing.
        part = Reading(raw).texts(field)
        grouping = self.groupings.get(field.name)
        return grouping.apply(part) if grouping else part


class Reading:
    """Fields read from raw columns. A row is refused for the first bad value found in it."""

    def __init__(
        self, raw: Mapping[str, Column], refused: Mapping[int, Refusal] | None = None
    ) -> None:
        self.refused = dict(refused or {})
        self._raw = raw
        self._times: dict[str, Floats] = {}

    def numbers(self, field: Field) -> Floats:
        if field.function == "length":
            return columns.lengths(self._raw[field.path])
        if field.function:
            return clock_part(field.function, self.times(field))
        problems: Problems = {}
        numbers = columns.numbers(self._raw[field.path], problems)
        self._refuse(field, problems)
        return numbers

    def times(self, field: Field) -> Floats:
        if field.path not in self._times:
            problems: Problems = {}
            self._times[field.path] = columns.times(self._raw[field.path], problems)
            self._refuse(field, problems)
        return self._times[field.path]

    def texts(self, field: Field) -> Coded[str | None]:
        if field.function:
            return columns.whole_number_texts(self.numbers(field))
        problems: Problems = {}
        texts = columns.texts(self._raw[field.path], problems)
        self._refuse(field, problems)
        return texts

    def _refuse(self, field: Field, problems: Problems) -> None:
        for row, problem in problems.items():
            self.refused.setdefault(row, bad_value(field, problem))


def _featureless(numbers: Floats, categories: tuple[Coded[str | None], ...]) -> NDArray[np.intp]:
    if numbers.shape[1]:
        rows = np.isnan(numbers[:, 0]).nonzero()[0]
        if len(rows):
            rows = rows[np.isnan(numbers[rows]).all(axis=1)]
    else:
        rows = np.arange(len(numbers))
    for column in categories:
        if not len(rows) or None not in column.values:
            return rows[:0]
        rows = rows[column.codes[rows] == column.values.index(None)]
    return rows
