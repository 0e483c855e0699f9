"""Score a file, and write each of its rows with the result beside it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from streamscore.config.files import FilesConfig
from streamscore.events.batch import Batch
from streamscore.events.chunk import Chunk
from streamscore.events.outputs.writing import open_output
from streamscore.events.sources import read_batches
from streamscore.scoring.cores import usable_cores
from streamscore.scoring.scorer import Scorer
from streamscore.scoring.scores import Scores

_REFUSALS_SHOWN = 3


@dataclass
class Tally:
    always_absent: list[str]
    """Features that no row has had so far, as happens when a field is renamed."""
    rows: int = 0
    alerts: int = 0
    fallbacks: int = 0
    refused: int = 0
    first_refusals: list[str] = field(default_factory=list)

    def add(self, chunk: Chunk, scores: Scores) -> None:
        self.rows += len(scores) - len(scores.refused)
        self.alerts += int(scores.alert.sum())
        self.fallbacks += int(scores.fallback.sum() - scores.fallback[list(scores.refused)].sum())
        self.refused += len(scores.refused)
        room = _REFUSALS_SHOWN - len(self.first_refusals)
        self.first_refusals += map(chunk.describe, islice(scores.refused, room))
        if self.always_absent:
            names = (*chunk.layout.features, *chunk.layout.categorical)
            present = {
                f.name for f, has in zip(names, _has_values(chunk.batch), strict=True) if has
            }
            self.always_absent = [name for name in self.always_absent if name not in present]


def score_file(
    data: object, scorer: Scorer, files: FilesConfig, output: Path | None, kind: str | None = None
) -> Tally:
    events, files = scorer.bundle.events, files.spelled_as(scorer.bundle.manifest.files)
    tally = Tally(list(events.feature_names))
    with open_output(output, kind) as written:
        for chunk in read_batches(data, events, files):
            scores = scorer.score_batch(chunk.batch, usable_cores())
            written.write(chunk, _columns(scores))
            tally.add(chunk, scores)
    return tally


def _columns(scores: Scores) -> dict[str, pa.Array]:
    """The result's columns. A refused row has only its error."""
    refused, errors = None, pa.nulls(len(scores), pa.string())
    if scores.refused:
        refused = np.zeros(len(scores), bool)
        refused[list(scores.refused)] = True
        messages = pa.array([refusal.message for refusal in scores.refused.values()])
        errors = messages.take(pa.array(refused.cumsum() - 1, mask=~refused))
    models = pa.array(scores.model.values, pa.string())
    return {
        "outlier_factor": pa.array(scores.outlier_factor, mask=refused),
        "rank": pa.array(scores.rank, mask=refused),
        "alert": pa.array(scores.alert, mask=refused),
        "cluster": pa.array(scores.cluster, mask=refused),
        "model": models.take(pa.array(scores.model.codes, mask=refused)),
        "fallback": pa.array(scores.fallback, mask=refused),
        "error": errors,
    }


def _has_values(batch: Batch) -> Iterator[bool]:
    yield from (not np.isnan(column).all() for column in batch.numbers.T)
    yield from (any(column.values) for column in batch.categories)
