"""Rows that arrive one object at a time: dicts, and JSON in a file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import msgspec
import pyarrow as pa

from streamscore.errors import UserError
from streamscore.events.batch import Batch
from streamscore.events.columns import Column
from streamscore.events.dicts import dicts_batch
from streamscore.events.formats.json import as_strict_json, json_columns
from streamscore.events.inputs.cells import arrow_column
from streamscore.events.inputs.piece import IN_MEMORY, PIECE_ROWS, Origin, Piece
from streamscore.events.inputs.text import LONGEST_LINE, Text
from streamscore.events.layout import Layout
from streamscore.events.levels import Level

UNREAD = "unread"
"""The field that keeps the text of a row which is not an object."""

_VALUES = msgspec.json.Decoder(dict[str, Any], float_hook=float)
_VERBATIM = msgspec.json.Decoder(dict[str, msgspec.Raw])


class ObjectPiece(Piece):
    def table(self) -> pa.Table:
        events = self.events(range(len(self)))
        names = dict.fromkeys(chain.from_iterable(events))
        columns = [arrow_column([event.get(name) for event in events]) for name in names]
        return pa.Table.from_arrays(columns, list(map(str, names)))


@dataclass
class DictPiece(ObjectPiece):
    dicts: list[Any]
    first: int
    origin: Origin = IN_MEMORY

    def __len__(self) -> int:
        return len(self.dicts)

    def place(self, row: int) -> str:
        return f"row {self.first + row}"

    def columns(self, paths: Sequence[str]) -> dict[str, Column]:
        return dict(Level(self.dicts).columns(paths))

    def batch(self, layout: Layout) -> Batch:
        return dicts_batch(self.dicts, layout)

    def objects(self) -> list[dict[str, Any]]:
        return self.events(range(len(self)))

    def events(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        chosen = map(self.dicts.__getitem__, rows)
        return [dict(e) if isinstance(e, Mapping) else {UNREAD: repr(e)} for e in chosen]


@dataclass
class JsonPiece(ObjectPiece):
    origin: Origin
    texts: Sequence[bytes]
    numbers: Sequence[int]
    unit: str = "line"

    def __len__(self) -> int:
        return len(self.texts)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"

    def columns(self, paths: Sequence[str]) -> dict[str, Column]:
        return dict(json_columns(self.texts, tuple(paths))[0])

    def batch(self, layout: Layout) -> Batch:
        return layout.batch(*json_columns(self.texts, layout.paths))

    def objects(self) -> list[dict[str, Any]]:
        return [_parsed(_VERBATIM, payload) for payload in self.texts]

    def events(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        return [_parsed(_VALUES, self.texts[row]) for row in rows]

    def payloads(self, layout: Layout) -> Sequence[bytes]:
        return self.texts


def dict_pieces(events: Iterable[Any]) -> Iterator[DictPiece]:
    remaining, first = iter(events), 0
    while (dicts := list(islice(remaining, PIECE_ROWS))) or not first:
        yield DictPiece(dicts, first)
        first += PIECE_ROWS


def json_line_pieces(text: Text, origin: Origin) -> Iterator[JsonPiece]:
    first = 1
    while block := text.block():
        lines = block.encode().splitlines()
        numbers: Sequence[int] = range(first, first + len(lines))
        first += len(lines)
        if not all(map(bytes.strip, lines)):
            numbers = [number for number, line in zip(numbers, lines, strict=True) if line.strip()]
            lines = list(filter(bytes.strip, lines))
        yield JsonPiece(origin, lines, numbers)


def json_array_pieces(text: Text, origin: Origin) -> Iterator[JsonPiece]:
    """An array has to be parsed whole, so it has the limit of a single line."""
    advice = "Make it JSON Lines, for example with: jq -c '.[]'"
    document = bytearray()
    while block := text.block():
        document += block.encode()
        if len(document) > LONGEST_LINE:
            raise UserError(
                f"{origin.name} is a JSON array over the limit of {LONGEST_LINE >> 20} MB. {advice}"
            )
    try:
        elements = msgspec.json.decode(document, type=list[msgspec.Raw])
        payloads = [msgspec.json.format(element, indent=-1) for element in elements]
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{origin.name} begins as a JSON array, but {error}.") from None
    yield JsonPiece(origin, payloads, range(1, len(payloads) + 1), "element")


def _parsed(decoder: msgspec.json.Decoder[Any], payload: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return decoder.decode(as_strict_json(payload))  # type: ignore[no-any-return]
    return {UNREAD: payload.decode(errors="replace")}
