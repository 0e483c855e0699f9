"""Parquet, a bounded number of cells at a time."""

from collections.abc import Iterator, Sequence
from typing import IO

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from streamscore.events.inputs.names import Names
from streamscore.events.inputs.piece import PIECE_ROWS, Origin, Piece
from streamscore.events.inputs.tables import arrow_piece

_PIECE_CELLS = 4_000_000


def parquet_pieces(
    stream: IO[bytes], origin: Origin, only: Sequence[str] | None
) -> Iterator[Piece]:
    # Parquet's index is at its end, so a pipe has to be read whole.
    source = stream if stream.seekable() else pa.BufferReader(stream.read())
    with ParquetFile(source, pre_buffer=False, buffer_size=1 << 18) as parquet:
        names = Names(parquet.schema_arrow.names, origin.name)
        columns = only and list({names.listed[names.start(path)[0]]: None for path in only})
        first, size = 1, min(PIECE_ROWS, _PIECE_CELLS // (len(parquet.schema) or 1) + 1)
        for rows in parquet.iter_batches(size, columns=columns, use_threads=False):
            yield arrow_piece(origin, rows, first)
            first += len(rows)
        if first == 1:
            yield arrow_piece(origin, parquet.schema_arrow.empty_table(), first)
