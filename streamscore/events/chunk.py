"""A batch of events, together with the input rows that it was read from."""

from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from streamscore.events.batch import Batch, Coded
from streamscore.events.inputs.piece import Piece


@dataclass(frozen=True, slots=True)
class Chunk:
    batch: Batch
    also: Mapping[str, Coded[str | None]]
    """Fields that were asked for beside the config's, such as a label."""
    piece: Piece

    @property
    def rows(self) -> pa.Table:
        """The input rows, unchanged."""
        return self.piece.table()

    def describe(self, row: int) -> str:
        """Why a row was refused, and where to find it."""
        refusal = self.batch.refused[row]
        advice = self.piece.advice(refusal.field, row) if refusal.field else ""
        return f"{self.piece.origin.name}, {self.piece.place(row)}: {refusal.message}{advice}"
