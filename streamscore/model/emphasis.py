"""How much a miss counts in each feature."""

import numpy as np
from numpy.typing import NDArray

from streamscore.model.weights import Floats

_BEST_FITTING = 0.8
_RIDGE = 0.5
"""The share of the mean variance that is added to each, so that no feature decides alone."""
_LEAST_VARIANCE = 1e-4


def fit_emphases(residuals: Floats, present: Floats) -> NDArray[np.float64]:
    """One over each feature's usual miss, among the training rows that fit best."""
    squares = np.square(residuals, dtype=np.float64)
    errors = squares.sum(axis=1) / np.maximum(present.sum(axis=1), 1)
    best = errors <= np.quantile(errors, _BEST_FITTING)
    # A feature that only badly fitting rows have is measured on those.
    thin = present[best].sum(axis=0) < present.sum(axis=0) * _BEST_FITTING / 2
    counted = (present > 0) & (best[:, None] | thin)
    variances = squares.mean(axis=0, where=counted)
    return np.asarray((variances + max(_RIDGE * variances.mean(), _LEAST_VARIANCE)) ** -0.5)
