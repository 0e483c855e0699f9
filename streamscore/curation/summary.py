"""What curation found in each class, and how well the two kinds of typicality agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import spearmanr

from streamscore.curation.classes import Classes, Floats, Indices, Mask, members
from streamscore.curation.selection import UPPER_BANDS, band_of
from streamscore.curation.verdicts import Verdict

AGREEMENT_ROWS = 10


@dataclass(frozen=True)
class ClassSummary:
    name: str
    rows: int
    prototypes: int
    borderline: int
    outliers: int
    selected: int
    bands: tuple[int, ...]
    """Rows in each band from 1.0-0.9 to 0.6-0.5, then below 0.5."""
    agreement: float | None
    """Spearman's correlation of typicality with similarity. None for few or equal rows."""


def summarise(
    names: Sequence[str],
    classes: Classes,
    typicality: Floats,
    similarity: Floats,
    verdicts: Indices,
    selected: Mask,
) -> list[ClassSummary]:
    def summary(rows: Indices) -> ClassSummary:
        counts = np.bincount(verdicts[rows], minlength=len(Verdict)).tolist()
        scored = rows[~np.isnan(typicality[rows])]
        bands = band_of(typicality[scored]).clip(max=UPPER_BANDS)
        return ClassSummary(
            name=names[classes[rows[0]]],
            rows=len(rows),
            prototypes=counts[Verdict.PROTOTYPE],
            borderline=counts[Verdict.BORDERLINE],
            outliers=counts[Verdict.OUTLIER],
            selected=int(selected[rows].sum()),
            bands=tuple(np.bincount(bands, minlength=UPPER_BANDS + 1).tolist()),
            agreement=_agreement(typicality[scored], similarity[scored]),
        )

    return [summary(rows) for rows in members(classes)]


def _agreement(typicality: Floats, similarity: Floats) -> float | None:
    if len(typicality) < AGREEMENT_ROWS or not (np.ptp(typicality) > 0 and np.ptp(similarity) > 0):
        return None
    return float(spearmanr(typicality, similarity).statistic)
