"""What each route's history looked like, to compare live traffic with."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BINS = 10
NO_CODE = -9
"""Pads the common categories of a feature that has few."""


class Statistics(NamedTuple):
    """Every array is indexed by route first. A value is in the first bin whose edge it is not
    above, so ties make the shares unequal."""

    rows: NDArray[np.int64]
    """All of the route's rows in the history, sampled or not."""
    fitted_rows: NDArray[np.int64]
    calibration_rows: NDArray[np.int64]
    absent_share: NDArray[np.float32]
    """For each feature, numeric ones first."""
    edges: NDArray[np.float64]
    """The nine deciles of each numeric feature."""
    shares: NDArray[np.float32]
    """The share of each numeric feature's present values in each bin."""
    rank_shares: NDArray[np.float32]
    """The share of held-out rows in each tenth of the ranks."""
    common_codes: NDArray[np.int32]
    """The nine commonest vocabulary codes of each categorical feature."""
    category_shares: NDArray[np.float32]
    """Their shares of the present values, and last that of the rest."""


class Clusters(NamedTuple):
    """One entry for each cluster that a route's sampled history used."""

    routes: NDArray[np.int32]
    clusters: NDArray[np.int32]
    rows: NDArray[np.int32]
    mean_factors: NDArray[np.float64]


class Recent(NamedTuple):
    """Features of some of the history's latest events, on which versions are compared."""

    routes: NDArray[np.int32]
    numbers: NDArray[np.float64]
    categories: NDArray[np.int32]
