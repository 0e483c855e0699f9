"""Many keys' models, scored in one call."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamscore.errors import UserError
from streamscore.model.absent import DONORS
from streamscore.model.blocks import order_by_slot
from streamscore.model.curves import KNEE, KNEE_SLOPE
from streamscore.model.explaining import Explanation, Tally, tally_rows
from streamscore.model.kernel import score_rows
from streamscore.model.layout import (
    CATEGORICAL,
    COLUMN,
    MODEL,
    NETWORK,
    STACK,
    TABLE,
    VALUE,
    Words,
    pack,
    read,
)
from streamscore.model.rows import ABSENT, Codes, Reals, Rows

_HEADERS = (STACK, MODEL, NETWORK, COLUMN, CATEGORICAL, VALUE, TABLE)
_ASSUMED = [DONORS, KNEE, KNEE_SLOPE, *(header.descr for header in _HEADERS)]
_LAYOUT = zlib.crc32(repr(_ASSUMED).encode())
"""Saved with the words. The kernel checks no bounds, so it would misread any other layout."""


@dataclass(frozen=True)
class Model:
    """One key's trained networks and tables."""

    words: Words
    numeric_count: int
    categorical_count: int
    scratch: int


class ModelStack:
    """Models for the same features. A model's slot is its position."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self._header = read(words, STACK)

    @classmethod
    def of(cls, models: Sequence[Model]) -> "ModelStack":
        (features,) = {(model.numeric_count, model.categorical_count) for model in models}
        starts = np.cumsum([0, *(len(model.words) for model in models[:-1])], dtype=np.int64)
        words = pack(
            STACK,
            {"starts": [starts], "models": [model.words for model in models]},
            model_count=len(models),
            numeric_count=features[0],
            categorical_count=features[1],
            scratch=max(model.scratch for model in models),
        )
        return cls(words)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "ModelStack":
        if "layout" not in arrays or arrays["layout"].tolist() != [_LAYOUT]:
            raise UserError("These models are from another version of streamscore. Train again.")
        return cls(np.require(arrays["words"], np.uint32, ["C", "A", "W", "E"]))

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"words": self.words, "layout": np.array([_LAYOUT], np.uint32)}

    def __len__(self) -> int:
        return int(self._header["model_count"])

    def score(self, rows: Rows, slots: Codes) -> tuple[Reals, Codes]:
        """Each row's outlier factor and cluster, which depend on that row and its model alone."""
        return score_rows(self.words, *_plain(rows), _plain_codes(slots))

    def explain(self, rows: Rows, slots: Codes) -> Explanation:
        rows, slots = _plain(rows), _plain_codes(slots)
        order = order_by_slot(self.words, *rows, slots)
        present = np.hstack([~np.isnan(rows.numbers), rows.categories != ABSENT])
        tally = Tally(
            log_errors=np.zeros(len(slots)),
            weights=np.zeros(rows.numbers.shape),
            expected=np.zeros(rows.numbers.shape),
            expected_codes=np.empty_like(rows.categories),
            # Where nothing is to blame, the features that are present share alike.
            blame=present * 1e-100 + (~present.any(axis=1, keepdims=True)) * 1e-100,
        )
        tally_rows(self.words, rows, slots, order, tally)
        with np.errstate(invalid="ignore"):
            expected = tally.expected / tally.weights
        shares = tally.blame / tally.blame.sum(axis=1, keepdims=True)
        return Explanation(expected, tally.expected_codes, shares)

    def codes(self, clusters: Codes, slots: Codes) -> list[list[int]]:
        """Each cluster as the levels of its model's middle units: 18 is [1, 0, 2]."""
        pairs = list(zip(clusters.tolist(), slots.tolist(), strict=True))
        digits = {pair: self._digits(*pair) for pair in set(pairs)}
        return [digits[pair] for pair in pairs]

    def _digits(self, cluster: int, slot: int) -> list[int]:
        starts = self.words[self._header["starts"] : self._header["models"]].view(np.int64)
        model = read(self.words, MODEL, self._header["models"] + starts[slot])
        levels, length = int(model["levels"]), int(model["code_length"])
        return [cluster // levels**place % levels for place in reversed(range(length))]


def _plain(rows: Rows) -> Rows:
    """Any other kind of array would have the kernel compiled again."""
    numbers = np.ascontiguousarray(rows.numbers, np.float64)
    return Rows(numbers if numbers.flags.writeable else numbers.copy(), _plain_codes(rows[1]))


def _plain_codes(codes: Codes) -> Codes:
    codes = np.ascontiguousarray(codes, np.int32)
    return codes if codes.flags.writeable else codes.copy()
