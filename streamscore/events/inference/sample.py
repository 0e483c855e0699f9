"""A sample drawn evenly from the whole input, however it is sorted."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from streamscore.errors import UserError
from streamscore.events import columns
from streamscore.events.inference.profile import leaves
from streamscore.events.inputs.delimited import DelimitedPiece
from streamscore.events.inputs.documents import UNREAD
from streamscore.events.inputs.piece import Piece
from streamscore.events.lots import own_generator

SAMPLE_ROWS = 10_000
_FEWEST_ROWS = 500
_SAMPLE_CELLS = 500_000

Event = dict[str, Any]


class Sample(NamedTuple):
    events: list[Event]
    """In input order."""
    total: int
    last: Piece | None


def draw_sample(pieces: Iterable[Piece]) -> Sample:
    """Each row draws a seeded lot, and the lowest lots stay."""
    random = own_generator(0)
    kept: dict[int, tuple[float, Event]] = {}
    size, total, piece = SAMPLE_ROWS, 0, None
    exceptions = _Exceptions()
    for piece in filter(len, pieces):
        if not total:
            first = piece.events(range(min(len(piece), 20)))
            size = max(_FEWEST_ROWS, min(size, _SAMPLE_CELLS // (len(leaves(first)) or 1)))
        lots = random.random(len(piece))
        pool = np.concatenate([lots, [lot for lot, _ in kept.values()]])
        highest = np.partition(pool, size - 1)[size - 1] if len(pool) > size else 1.0
        rows = [row for row in np.flatnonzero(lots <= highest).tolist() if _is_whole(piece, row)]
        drawn = piece.events(rows)
        kept = {place: entry for place, entry in kept.items() if entry[0] <= highest}
        kept |= {total + row: (lots[row], event) for row, event in zip(rows, drawn, strict=True)}
        exceptions.search(piece, total, drawn)
        total += len(piece)
    events = {place: event for place, (_, event) in kept.items()} | exceptions.found
    readable = [events[place] for place in sorted(events) if list(events[place]) != [UNREAD]]
    return Sample(readable, total, piece)


def _is_whole(piece: Piece, row: int) -> bool:
    return not (isinstance(piece, DelimitedPiece) and row in piece.refused)


class _Exceptions:
    """For each field that looks constant, a row in which it isn't: a rare flag is a feature."""

    def __init__(self) -> None:
        self.found: dict[int, Event] = {}
        self._seen: dict[str, set[str]] | None = None

    def search(self, piece: Piece, first: int, drawn: list[Event]) -> None:
        if self._seen is None:
            self._seen = {leaf.path: set() for leaf in leaves(drawn) if len(leaf.counts) <= 2}
        with suppress(UserError):  # one of several files may lack a column
            for path, column in piece.columns(list(self._seen)).items() if self._seen else ():
                texts, seen = columns.texts(column, {}), self._seen[path]
                for code, text in enumerate(texts.values):
                    if text is not None and text not in seen and len(seen) < 2:
                        seen.add(text)
                        row = int(np.argmax(texts.codes == code))
                        [self.found[first + row]] = piece.events([row])
        self._seen = {path: seen for path, seen in self._seen.items() if len(seen) < 2}
