"""The input rows, written again with what curation found."""

from typing import Any

import numpy as np

from streamscore.curation.result import Curation
from streamscore.curation.table import refusals
from streamscore.events.chunk import Chunk
from streamscore.events.outputs.writing import Output


def write(curation: Curation, output: Output, *, only_selected: bool, impute: bool) -> None:
    columns = {} if only_selected else _findings(curation)
    if impute:
        columns |= {f"{name}_imputed": filled for name, filled in curation.impute().items()}
    start = 0
    for chunk in curation.table.chunks:
        rows = slice(start, start := start + len(chunk.batch))
        added = {name: column[rows] for name, column in columns.items()}
        if only_selected:
            output.write(chunk, added, curation.selected[rows])
        else:
            output.write(chunk, added | {"error": _errors(chunk)})


def _findings(curation: Curation) -> dict[str, Any]:
    findings = {
        "typicality": curation.typicality,
        "band": curation.band,
        "verdict": curation.verdict,
        "selected": curation.selected,
        "class_rank": np.ma.masked_equal(curation.class_rank, 0),
        "similarity": curation.similarity,
    }
    if curation.likeliest is not None:
        findings["likeliest"] = curation.likeliest
    return findings


def _errors(chunk: Chunk) -> list[str | None]:
    errors: list[str | None] = [None] * len(chunk.batch)
    for row, refusal in refusals(chunk).items():
        errors[row] = refusal.message
    return errors
