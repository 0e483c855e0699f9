"""Data that is already in memory: frames, Arrow data and dicts of columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from streamscore.errors import UserError
from streamscore.events.batch import Batch
from streamscore.events.columns import Floats
from streamscore.events.inputs.frame_columns import Columns, pandas_columns, polars_columns
from streamscore.events.inputs.names import Names
from streamscore.events.inputs.piece import IN_MEMORY, PIECE_ROWS
from streamscore.events.inputs.tables import TablePiece, arrow_piece
from streamscore.events.layout import Layout


@dataclass
class _FramePiece(TablePiece):
    numbers_at: Callable[[Sequence[int]], Floats | None]

    def batch(self, layout: Layout) -> Batch:
        positions = self.names.exactly(layout.plain_features)
        numbers = self.numbers_at(positions) if positions else None
        if numbers is None:
            return super().batch(layout)
        return layout.batch(self.columns(layout.other_paths), numbers=numbers)


def pandas_pieces(frame: Any) -> Iterator[TablePiece]:
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    return _slices(frame.columns.tolist(), pandas_columns(frame), len(frame))


def polars_pieces(frame: Any) -> Iterator[TablePiece]:
    return _slices(frame.columns, polars_columns(frame), len(frame))


def mapping_pieces(columns: Mapping[Any, Any]) -> Iterator[TablePiece]:
    whole = list(columns.values())
    if not all(map(_is_column, set(map(type, whole)))):
        name = next(name for name, column in columns.items() if not _is_column(type(column)))
        raise UserError(
            f"A dict is read as columns, but `{name}` is not one. "
            "Put a single event in a list: [event]."
        )
    lengths = dict(zip(map(len, whole), columns, strict=True))
    if len(lengths) > 1:
        sizes = ", ".join(f"`{name}` has {length:,}" for length, name in lengths.items())
        raise UserError(f"The columns differ in length: {sizes}.")
    return _slices(list(columns), Columns(whole), max(lengths, default=0))


def arrow_pieces(data: Any) -> Iterator[TablePiece]:
    """Anything that offers Arrow's stream interface."""
    stream = pa.RecordBatchReader.from_stream(data)
    first = 0
    for rows in stream:
        for start in range(0, len(rows), PIECE_ROWS):
            yield arrow_piece(IN_MEMORY, rows.slice(start, PIECE_ROWS), first + start)
        first += len(rows)
    if not first:
        yield arrow_piece(IN_MEMORY, stream.schema.empty_table(), first)


def _slices(labels: list[Any], columns: Columns, total: int) -> Iterator[TablePiece]:
    names = Names(list(map(str, labels)), IN_MEMORY.name)
    for start in range(0, total or 1, PIECE_ROWS):
        rows = slice(start, start + PIECE_ROWS)
        column_at, numbers_at = partial(columns.column, rows), partial(columns.numbers, rows)
        yield _FramePiece(IN_MEMORY, names, column_at, range(total)[rows], numbers_at)


def _is_column(kind: type) -> bool:
    return hasattr(kind, "__len__") and not issubclass(kind, str | bytes | dict)
