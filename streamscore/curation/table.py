"""The input, read once and held as columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from msgspec.structs import replace

from streamscore.config import Config
from streamscore.config.events import EventsConfig
from streamscore.curation.classes import NO_CLASS, Classes, Mask
from streamscore.curation.features import Features
from streamscore.curation.labels import classes_of
from streamscore.errors import UserError
from streamscore.events.batch import Cause, Coded, Key, Refusal
from streamscore.events.chunk import Chunk
from streamscore.events.fields import parse_field
from streamscore.events.keys import key_name
from streamscore.events.loops import concatenate, recode
from streamscore.events.sources import read_batches


@dataclass(frozen=True)
class Table:
    chunks: Sequence[Chunk]
    reading: Config
    """How to read more rows of these features."""
    features: Features
    """The config's features and the fields of its key, but never the label."""
    keys: Coded[Key]
    refused: Mask
    label: str | None

    @classmethod
    def read(cls, data: object, config: Config, label: str | None = None) -> Self:
        events = config.require_events()
        if label is not None:
            events = without_label(events, label)
        also = () if label is None else (label,)
        chunks = [c for c in read_batches(data, events, config.files, also=also) if len(c.batch)]
        if not chunks:
            raise UserError("The input has no rows.")
        if all(len(chunk.batch.refused) == len(chunk.batch) for chunk in chunks):
            raise UserError(f"No row could be read. The first: {chunks[0].describe(0)}")
        keys = concatenate([chunk.batch.keys for chunk in chunks])
        refused = np.concatenate([_refused(chunk) for chunk in chunks])
        reading = Config(events=events, files=config.files)
        return cls(chunks, reading, _features(chunks, keys, events), keys, refused, label)

    def classes(self) -> tuple[list[str], Classes]:
        """The classes' names, and each row's class: its label, or else its key."""
        if self.label is None:
            names = [key_name(key) for key in self.keys.values]
            return names, np.where(self.refused, NO_CLASS, self.keys.codes)
        labels = concatenate([chunk.also[self.label] for chunk in self.chunks])
        return classes_of(labels, self.refused, self.label)

    def require_readable(self) -> None:
        for chunk in self.chunks:
            for row in refusals(chunk):
                count = f"{self.refused.sum():,} of {len(self.refused):,} rows"
                raise UserError(f"{count} could not be read. The first: {chunk.describe(row)}")


def refusals(chunk: Chunk) -> dict[int, Refusal]:
    """A row of nothing but gaps can't be scored, but it can be classified and filled."""
    return {row: why for row, why in chunk.batch.refused.items() if why.cause != Cause.NO_FEATURES}


def fields_that_read(label: str, events: EventsConfig) -> set[str]:
    path = parse_field(label).path
    names = (*events.feature_names, *events.key_fields)
    return {name for name in names if parse_field(name).path == path}


def without_label(events: EventsConfig, label: str) -> EventsConfig:
    """A classifier that saw the label would find every row typical."""
    dropped = fields_that_read(label, events)
    if dropped.issuperset(events.feature_names):
        raise UserError(
            f"The label `{label}` is the only feature. Name the fields that explain it."
        )

    def kept(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in dropped)

    return replace(
        events,
        features=kept(events.features),
        categorical=kept(events.categorical),
        key=kept(events.key_fields),
        groups={name: groups for name, groups in events.groups.items() if name not in dropped},
    )


def _features(chunks: Sequence[Chunk], keys: Coded[Key], events: EventsConfig) -> Features:
    batches = [chunk.batch for chunk in chunks]
    numbers = {
        name: np.concatenate([batch.numbers[:, position] for batch in batches])
        for position, name in enumerate(events.features)
    }
    categories = {
        name: concatenate([batch.categories[position] for batch in batches])
        for position, name in enumerate(events.categorical)
    }
    for position, name in enumerate(events.key_fields):
        if name not in events.feature_names:
            categories[name] = recode(keys.codes, [key[position] for key in keys.values])
    return Features(len(keys.codes), numbers, categories)


def _refused(chunk: Chunk) -> Mask:
    refused = np.zeros(len(chunk.batch), dtype=bool)
    refused[list(refusals(chunk))] = True
    return refused
