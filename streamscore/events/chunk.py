"""A batch of events, together with the input rows that it was read from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from streamscore.events.batch import Batch, Coded
from streamscore.events.inputs.piece import Piece
from streamscore.events.layout import Layout


@dataclass(frozen=True, slots=True)
class Chunk:
    batch: Batch
    also: Mapping[str, Coded[str | None]]
    """Fields that were asked for beside the config's, such as a label."""
    piece: Piece
    layout: Layout

    @property
    def rows(self) -> pa.Table:
        """The input rows, unchanged."""
        return self.piece.table()

    def payloads(self) -> Sequence[bytes]:
        """Each row as the JSON that a producer would send."""
        return self.piece.payloads(self.layout)

    def describe(self, row: int) -> str:
        """Why a row was refused, and where to find it."""
        refusal = self.batch.refused[row]
        advice = self.piece.advice(refusal.field, row) if refusal.field else ""
        return f"{self.piece.origin.name}, {self.piece.place(row)}: {refusal.message}{advice}"
