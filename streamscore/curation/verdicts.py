"""What each row's typicality says about it."""

from enum import IntEnum
from math import ceil
from typing import NamedTuple

import numpy as np

from streamscore.curation.classes import Classes, Floats, Indices, Mask, members, ranked_members
from streamscore.curation.outputs import Outputs

PROTOTYPE_SHARE = 0.05
RIVAL_ODDS = 2.0
SHARE_OF_USUAL_OUTPUT = 2 / 3


class Verdict(IntEnum):
    PROTOTYPE = 0
    TYPICAL = 1
    BORDERLINE = 2
    OUTLIER = 3
    SOLE = 4
    UNLABELLED = 5
    REFUSED = 6


class Judgement(NamedTuple):
    """What one method makes of each row."""

    typicality: Floats
    outlier: Mask
    borderline: Mask
    likeliest: Classes | None = None


def judge_outputs(outputs: Outputs, classes: Classes) -> Judgement:
    """A row on the wrong side of the boundary is borderline; one far beyond it, an outlier."""
    beaten = outputs.highest > outputs.own
    outlier = outputs.highest > RIVAL_ODDS * outputs.own
    for rows in members(classes):
        # Every row of a rare or hard class has a low output, which is no fault of its label.
        outlier[rows] &= outputs.own[rows] < SHARE_OF_USUAL_OUTPUT * outputs.own[rows].mean()
        if beaten[rows].all():  # The classifier has not learned this class at all.
            outlier[rows] = False
    return Judgement(outputs.own, outlier, beaten, outputs.likeliest)


def judge_by_share(typicality: Floats, classes: Classes, share: float) -> Judgement:
    """The least typical `share` of each class are outliers, but for a tie with a row that stays."""
    outlier = np.zeros(len(classes), dtype=bool)
    for rows in members(classes):
        outlier[rows] = in_lowest_share(typicality[rows], share)
    return Judgement(typicality, outlier, borderline=np.zeros_like(outlier))


def judge_ranks(ranks: Floats, classes: Classes, share: float) -> Judgement:
    """Outliers rank in the top `share`. The more typical half of a key never counts among them."""
    typicality = 1 - ranks
    outlier = judge_by_share(typicality, classes, 0.5).outlier & (typicality < share)
    return Judgement(typicality, outlier, borderline=np.zeros_like(outlier))


def in_lowest_share(values: Floats, share: float) -> Mask:
    """
    >>> in_lowest_share(np.array([3.0, 1.0, 2.0, 2.0]), 0.5).tolist()
    [False, True, False, False]
    """
    lowest_kept = int(share * len(values))
    lowest: Mask = values < np.partition(values, lowest_kept)[lowest_kept]
    return lowest


def rank_and_name(judgement: Judgement, classes: Classes) -> tuple[Indices, Indices]:
    """Each row's place in its class, from 1, and its `Verdict`."""
    places = np.zeros(len(classes), dtype=np.intp)
    verdicts = np.full(len(classes), Verdict.UNLABELLED)
    for ranked in ranked_members(classes, judgement.typicality):
        places[ranked] = np.arange(1, len(ranked) + 1)
        verdicts[ranked] = Verdict.TYPICAL
        prototypes = ranked[: ceil(PROTOTYPE_SHARE * len(ranked))]
        verdicts[prototypes] = Verdict.PROTOTYPE if len(ranked) > 1 else Verdict.SOLE
    verdicts[judgement.borderline] = Verdict.BORDERLINE
    verdicts[judgement.outlier] = Verdict.OUTLIER
    return places, verdicts
