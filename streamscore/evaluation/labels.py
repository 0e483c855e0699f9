"""A label column as normal, anomalous and unlabelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamscore.errors import UserError
from streamscore.events.batch import Coded
from streamscore.events.fields import parse_field
from streamscore.events.inputs.piece import Piece
from streamscore.events.layout import Reading
from streamscore.events.values import as_text

MAX_LABELS = 1_000
USUAL_NORMAL = ("0", "false", "no", "normal", "normal.", "benign", "legit", "legitimate", "ok")


@dataclass(frozen=True)
class Labels:
    column: str
    values: Coded[str | None]
    normal_values: list[str | None]
    normal: NDArray[np.bool_]
    anomalous: NDArray[np.bool_]
    """A row that is neither is unlabelled."""


class LabelReader:
    def __init__(self, column: str, normal: Sequence[str]) -> None:
        self.field = parse_field(column)
        self._stated_normal = set(map(as_text, normal))
        self._codes: dict[str | None, int] = {}
        self._parts: list[NDArray[np.int32]] = []

    def add(self, piece: Piece) -> None:
        texts = Reading(piece.columns([self.field.path])).texts(self.field)
        codes = [self._codes.setdefault(text, len(self._codes)) for text in texts.values]
        if len(self._codes) > MAX_LABELS:
            raise UserError(
                f"`{self.field.name}` has more than {MAX_LABELS:,} different values. "
                "A label says whether a row is normal, or what kind of anomaly it is."
            )
        self._parts.append(np.array(codes, np.int32)[texts.codes])

    def finish(self) -> Labels:
        values = list(self._codes)
        normal = self._normal_among(values)
        is_normal = np.array([value in normal for value in values])
        is_anomalous = ~is_normal & np.array([value is not None for value in values])
        codes = np.concatenate(self._parts)
        return Labels(
            self.field.name, Coded(codes, values), normal, is_normal[codes], is_anomalous[codes]
        )

    def _normal_among(self, values: list[str | None]) -> list[str | None]:
        name, found = self.field.name, sorted(filter(None, values))
        if not found:
            raise UserError(f"No row has a value for `{name}`. Check the name given to --label.")
        listed = ", ".join(f"`{value[:40]}`" for value in found[:10])
        if unknown := self._stated_normal - {*values, None}:
            raise UserError(
                f"--normal {unknown.pop()} is no value of `{name}`, which has {listed}."
            )
        usual: list[str | None] = [value for value in found if value.lower() in USUAL_NORMAL]
        normal = [v for v in values if v in self._stated_normal] if self._stated_normal else usual
        if not normal:
            empty = ", or --normal '' for the rows that have none" if None in values else ""
            raise UserError(
                f"Which value of `{name}` means normal? It has {listed}. "
                f"Pass --normal VALUE{empty}."
            )
        return normal
