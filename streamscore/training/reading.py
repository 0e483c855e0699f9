"""The one pass over the input."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from streamscore.config.events import EventsConfig
from streamscore.config.root import Config
from streamscore.errors import UserError
from streamscore.events.batch import Batch, Coded, Key
from streamscore.events.chunk import Chunk
from streamscore.model.rows import ABSENT, UNSEEN, Rows
from streamscore.training import suitability
from streamscore.training.exclusions import Exclusions
from streamscore.training.history import History
from streamscore.training.progress import Progress
from streamscore.training.reservoir import Reservoir

Value = TypeVar("Value", bound=Hashable)

VOCABULARY_SIZE = 10_000


class _Numbering(Generic[Value]):
    """Gives a value the same number in every chunk."""

    def __init__(self) -> None:
        self.numbers: dict[Value, int] = {}

    def of(self, column: Coded[Value], rows: NDArray[np.intp]) -> NDArray[np.int32]:
        codes, numbers = column.codes[rows], self.numbers
        used = np.flatnonzero(np.bincount(codes)).tolist()
        table = np.zeros(len(column.values), np.int32)
        table[used] = [numbers.setdefault(column.values[code], len(numbers)) for code in used]
        return table[codes]


def read_history(chunks: Iterable[Chunk], config: Config, progress: Progress) -> History:
    sampler = _Sampler(config.require_events(), Exclusions(config.training), config.model.seed)
    rows = 0
    for chunk in chunks:
        if chunk.batch.refused and not config.training.allow_refused:
            raise UserError(
                f"{chunk.describe(min(chunk.batch.refused))}\nCorrect it, or train without such "
                "rows: --allow-refused (`training.allow_refused`)."
            )
        sampler.add(chunk.batch)
        rows += len(chunk.batch)
        progress("Reading", rows, None)
    return sampler.history()


class _Sampler:
    def __init__(self, events: EventsConfig, exclusions: Exclusions, seed: int) -> None:
        self._events, self._exclusions = events, exclusions
        self._reservoir = Reservoir(len(events.features), len(events.categorical), seed)
        self._keys = _Numbering[Key]()
        self._categories = [_Numbering[str | None]() for _ in events.categorical]
        self._refused = 0

    def add(self, batch: Batch) -> None:
        usable = np.ones(len(batch), np.bool_)
        usable[list(batch.refused)] = False
        self._refused += len(batch.refused)
        rows = np.flatnonzero(self._exclusions.narrow(batch, usable))
        keys = self._keys.of(batch.keys, rows)
        categories = np.empty((len(rows), len(self._categories)), np.int32)
        for feature, numbering in enumerate(self._categories):
            categories[:, feature] = numbering.of(batch.categories[feature], rows)
        suitability.require_few_keys(
            self._events, len(self._keys.numbers), self._reservoir.capacity
        )
        suitability.require_few_categories(self._events, [len(n.numbers) for n in self._categories])
        times = np.full(len(rows), np.nan) if batch.times is None else batch.times[rows]
        self._reservoir.offer(keys, batch.numbers.take(rows, axis=0), categories, times)

    def history(self) -> History:
        suitability.require_rows(int(self._reservoir.seen.sum()), self._refused)
        kept = self._reservoir.kept()
        keys = sorted(self._keys.numbers, key=lambda key: [part or "" for part in key])
        numbers = [self._keys.numbers[key] for key in keys]
        vocabularies = tuple(
            _recode(kept.categories[:, feature], list(numbering.numbers))
            for feature, numbering in enumerate(self._categories)
        )
        history = History(
            Rows(kept.numbers, kept.categories),
            kept.times,
            keys,
            [kept.places[number] for number in numbers],
            self._reservoir.seen[numbers],
            vocabularies,
            self._refused,
            self._exclusions.rows,
        )
        self._exclusions.require_known_keys(history.names)
        suitability.require_fields_present(self._events, history)
        suitability.require_repeated_keys(self._events, history)
        return history


def _recode(codes: NDArray[np.int32], values: list[str | None]) -> tuple[str, ...]:
    """Turn a column's numbers into vocabulary codes in place. The commonest value gets 0."""
    counts = np.bincount(codes, minlength=len(values)).tolist()
    present = [(-counts[n], value, n) for n, value in enumerate(values) if value and counts[n]]
    commonest = sorted(present)[:VOCABULARY_SIZE]
    table = np.array([ABSENT if value is None else UNSEEN for value in values], np.int32)
    table[[number for _, _, number in commonest]] = np.arange(len(commonest))
    codes[:] = table[codes]
    return tuple(value for _, value, _ in commonest)
