"""Consecutive rows of an input, still in the form that their source gave them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from os import stat_result
from typing import Any, NamedTuple

import pyarrow as pa

from streamscore.events.batch import Batch
from streamscore.events.columns import Column
from streamscore.events.inputs.cells import JSON
from streamscore.events.layout import Layout

PIECE_ROWS = 50_000  # not a power of two, at which a transpose thrashes the processor's cache


class Origin(NamedTuple):
    name: str
    file: stat_result | None = None
    alone: bool = True
    """False for one of several files, whose columns may differ."""


IN_MEMORY = Origin("the data")


class Piece(ABC):
    origin: Origin

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def place(self, row: int) -> str:
        """Where a person would look for this row: "row 12"."""

    @abstractmethod
    def columns(self, paths: Sequence[str]) -> dict[str, Column]:
        """The raw values that each path leads to."""

    @abstractmethod
    def table(self) -> pa.Table:
        """The rows as columns."""

    @abstractmethod
    def objects(self) -> list[dict[str, Any]]:
        """The rows as objects that can be written as JSON, with nothing changed."""

    @abstractmethod
    def events(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        """Some of the rows, as plain Python values."""

    def payloads(self, layout: Layout) -> Sequence[bytes]:
        """The rows as JSON that a decoder reads to the same batch."""
        return list(map(JSON.encode, self.objects()))

    def batch(self, layout: Layout) -> Batch:
        return layout.batch(self.columns(layout.paths))

    def advice(self, path: str, row: int) -> str:
        """A setting that would make a bad value readable, if there is one."""
        return ""

    @property
    def has_fixed_columns(self) -> bool:
        """Whether every piece of the input has these columns and types."""
        return False
