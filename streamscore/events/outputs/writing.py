"""Input rows, written again with further columns beside them."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import compress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from streamscore.errors import UserError
from streamscore.events.batch import Coded
from streamscore.events.chunk import Chunk
from streamscore.events.inputs.cells import JSON, python_values
from streamscore.events.inputs.piece import Piece
from streamscore.events.outputs.delimited import DelimitedWriter
from streamscore.events.outputs.spool import Spool
from streamscore.events.outputs.target import open_target

Mask = NDArray[np.bool_]
Added = dict[str, pa.Array]

FORMATS = {
    **{name: name for name in ("csv", "tsv", "jsonl", "parquet")},
    "": "csv",
    "txt": "csv",
    "ndjson": "jsonl",
    "json": "jsonl",
    "pq": "parquet",
}


class _Rows(Protocol):
    def write(self, piece: Piece, added: Added, keep: Mask | None) -> None: ...

    def finish(self) -> None: ...


class Output:
    """Writes one chunk on a thread of its own while the caller makes the next."""

    def __init__(self, rows: _Rows, path: Path | None, thread: ThreadPoolExecutor) -> None:
        self._rows = rows
        self._path = path
        self._replaced = path.stat() if path and path.is_file() else None
        self._thread = thread
        self._writing: Future[None] | None = None

    def write(
        self, chunk: Chunk, extra_columns: Mapping[str, Any], keep: Mask | None = None
    ) -> None:
        """Columns may be numpy (NaN or masked is empty), Arrow, `Coded` text or lists."""
        source = chunk.piece.origin.file
        if source and self._replaced and os.path.samestat(source, self._replaced):
            raise UserError(f"{self._path} is also the input. Write to another file.")
        added = {name: _arrow(column) for name, column in extra_columns.items()}
        self.wait()
        self._writing = self._thread.submit(self._rows.write, chunk.piece, added, keep)

    def wait(self) -> None:
        if self._writing:
            self._writing.result()


@contextmanager
def open_output(path: str | Path | None, kind: str | None = None) -> Iterator[Output]:
    """Write to a file in the format that its name ends with, or to standard output."""
    target = None if path is None or str(path) == "-" else Path(path)
    kind = kind or _format_of(target)
    with ExitStack() as stack:
        sink = stack.enter_context(open_target(target))
        rows: _Rows = _JsonLines(sink) if kind == "jsonl" else _Tables(sink, kind, stack)
        output = Output(rows, target, stack.enter_context(ThreadPoolExecutor(1)))
        yield output
        output.wait()
        rows.finish()
        sink.flush()


class _JsonLines:
    def __init__(self, sink: IO[bytes]) -> None:
        self._sink = sink

    def write(self, piece: Piece, added: Added, keep: Mask | None) -> None:
        objects = piece.objects()
        for name, column in added.items():
            for event, value in zip(objects, python_values(column), strict=True):
                if name in event:
                    moved = _out_of_the_way(name, event)
                    event[moved] = event.pop(name)
                event[name] = value
        kept = objects if keep is None else list(compress(objects, keep))
        self._sink.write(JSON.encode_lines(kept))

    def finish(self) -> None:
        """Every line is complete as it stands."""


class _Tables:
    def __init__(self, sink: IO[bytes], kind: str, stack: ExitStack) -> None:
        self._writer = stack.enter_context(closing(_table_writer(sink, kind)))
        self._spool = Spool(stack.enter_context(TemporaryFile()))  # noqa: SIM115
        self._added: list[str] = []

    def write(self, piece: Piece, added: Added, keep: Mask | None) -> None:
        rows = piece.table()
        taken = rows.column_names
        names = [_out_of_the_way(name, taken) if name in added else name for name in taken]
        self._added = list(added)
        table = pa.Table.from_arrays([*rows.columns, *added.values()], names + self._added)
        if keep is not None:
            table = table.filter(keep)
        if piece.has_fixed_columns:
            self._writer.write(table)
        else:
            self._spool.add(table)

    def finish(self) -> None:
        for table in self._spool.tables(last=self._added):
            self._writer.write(table)


def _table_writer(sink: IO[bytes], kind: str) -> Any:
    if kind == "parquet":
        from streamscore.events.outputs.parquet import ParquetWriter

        return ParquetWriter(sink)
    return DelimitedWriter(sink, "\t" if kind == "tsv" else ",")


def _format_of(path: Path | None) -> str:
    ending = Path(path.name.lower().removesuffix(".gz")).suffix[1:] if path else ""
    if ending not in FORMATS:
        raise UserError(
            f"Can't write .{ending} files. End the name with .csv, .tsv, .jsonl or .parquet."
        )
    return FORMATS[ending]


def _out_of_the_way(name: str, taken: Any) -> str:
    """A new name for an input column, so that the added columns always have their own."""
    while name in taken:
        name = f"input_{name}"
    return name


def _arrow(column: Any) -> pa.Array:
    if isinstance(column, Coded):
        return pa.array(column.values, pa.string()).take(column.codes)
    if isinstance(column, pa.Array):
        return column
    array = pa.array(column, from_pandas=True)
    return array.cast(pa.string()) if pa.types.is_null(array.type) else array
