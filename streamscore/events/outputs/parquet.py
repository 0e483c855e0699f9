"""Parquet, one row group for each table."""

from typing import IO

import pyarrow as pa
import pyarrow.parquet

from streamscore.events.inputs.names import distinct


class ParquetWriter:
    def __init__(self, sink: IO[bytes]) -> None:
        self._sink = sink
        self._file: pyarrow.parquet.ParquetWriter | None = None

    def write(self, table: pa.Table) -> None:
        table = table.rename_columns(distinct(table.column_names))
        if self._file is None:
            # Measurements and scores seldom repeat, so a dictionary of them is wasted work.
            repeating = [f.name for f in table.schema if not pa.types.is_primitive(f.type)]
            self._file = pyarrow.parquet.ParquetWriter(
                self._sink, table.schema, use_dictionary=repeating
            )
        self._file.write_table(table)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
