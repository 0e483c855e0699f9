"""The result of scoring."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamscore.events.batch import Coded, Refusal
from streamscore.model.rows import Rows


@dataclass(frozen=True, slots=True)
class Scores:
    """One entry for each row, in input order.

    A refused row has NaN for its outlier factor and rank, cluster -1, and no alert.
    """

    outlier_factor: NDArray[np.float64]
    rank: NDArray[np.float64]
    threshold: NDArray[np.float64]
    alert: NDArray[np.bool_]
    """The rank is above the threshold, or the row repeats a known group."""
    cluster: NDArray[np.int32]
    fallback: NDArray[np.bool_]
    model: Coded[str]
    known_group: Coded[str | None]
    refused: Mapping[int, Refusal]

    def __len__(self) -> int:
        return len(self.rank)

    @property
    def route(self) -> NDArray[np.int32]:
        """Each row's place in `Bundle.keys`."""
        return self.model.codes


@dataclass(frozen=True, slots=True)
class BatchScores(Scores):
    rows: Rows
    """What was scored: numbers in the user's units, and vocabulary codes."""

    def without_rows(self) -> Scores:
        return Scores(*(getattr(self, name) for name in Scores.__match_args__))


def joined(parts: Sequence[Scores]) -> Scores:
    """The scores of consecutive batches, all from one scorer, as one."""
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *map(len, parts)]).tolist()
    arrays = ("outlier_factor", "rank", "threshold", "alert", "cluster", "fallback")
    return Scores(
        **{name: np.concatenate([getattr(part, name) for part in parts]) for name in arrays},
        model=Coded(np.concatenate([part.route for part in parts]), parts[0].model.values),
        known_group=Coded(
            np.concatenate([part.known_group.codes for part in parts]), parts[0].known_group.values
        ),
        refused={
            start + row: refusal
            for start, part in zip(starts, parts, strict=False)
            for row, refusal in part.refused.items()
        },
    )
