"""Tables whose columns vary, held on disk until all the columns are known."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from streamscore.events.inputs.cells import text_column
from streamscore.events.inputs.names import distinct


class Spool:
    """CSV and Parquet name their columns first, but a JSON field may appear in the last row."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._sizes: list[int] = []
        self._types: dict[str, pa.DataType] = {}
        self._long_integers: set[str] = set()

    def add(self, table: pa.Table) -> None:
        table = table.rename_columns(distinct(table.column_names))
        for field in table.schema:
            self._types[field.name] = _common(self._types.get(field.name, field.type), field.type)
            if pa.types.is_integer(field.type) and not _fits_a_float(table[field.name]):
                self._long_integers.add(field.name)
        stored = pa.BufferOutputStream()
        with pa.ipc.new_stream(stored, table.schema) as stream:
            stream.write(table)
        self._sizes.append(self._scratch.write(stored.getvalue()))

    def tables(self, last: list[str]) -> Iterator[pa.Table]:
        """Each table with every column: in order of appearance, but for those named `last`."""
        names = [name for name in self._types if name not in last] + last
        self._scratch.seek(0)
        for size in self._sizes:
            table = pa.ipc.open_stream(self._scratch.read(size)).read_all()
            yield pa.Table.from_arrays([self._column(table, name) for name in names], names)

    def _column(self, table: pa.Table, name: str) -> pa.Array | pa.ChunkedArray:
        kind = self._types[name]
        if pa.types.is_floating(kind) and name in self._long_integers:
            kind = pa.string()
        if table.schema.get_field_index(name) < 0:
            return pa.nulls(len(table), kind)
        return text_column(table[name]) if kind == pa.string() else table[name].cast(kind)


def _fits_a_float(integers: pa.ChunkedArray) -> bool:
    try:
        integers.cast(pa.float64())
    except pa.ArrowInvalid:
        return False
    return True


def _common(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    schemas = [pa.schema({"": kind}) for kind in (one, other)]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()
