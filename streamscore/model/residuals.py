"""What a trained network's misses on its own training rows say about judging new ones."""

import numpy as np
from numpy.typing import NDArray

from streamscore.model.errors import BAND
from streamscore.model.simd import padded
from streamscore.model.weights import Floats

_BEST_FITTING = 0.8
_RIDGE = 0.05
_LEAST_VARIANCE = 1e-4


def fit_whitening(residuals: Floats, present: Floats) -> Floats:
    """For each band of features, the inverse square root of the residuals' covariance.

    The root is the symmetric one, so each whitened residual still belongs to one feature.
    """
    features = residuals.shape[1]
    errors = np.square(residuals).sum(axis=1) / np.maximum(present.sum(axis=1), 1)
    best = np.argsort(errors, kind="stable")[: int(np.ceil(len(errors) * _BEST_FITTING))]
    # A feature that only badly fitting rows have is measured on those.
    counts, everywhere = present[best].sum(axis=0), present.sum(axis=0)
    thin = counts < everywhere * _BEST_FITTING / 2
    kept = residuals[best] / np.sqrt(np.maximum(counts, 1), dtype=np.float64) * ~thin
    extra = np.square(residuals).sum(axis=0) / np.maximum(everywhere, 1) * thin
    ridge = max(_RIDGE * (np.square(kept).sum() + extra.sum()) / features, _LEAST_VARIANCE)
    whitening = np.zeros((features, min(BAND, padded(features))), np.float32)
    for first in range(0, features, BAND):
        band = slice(first, first + BAND)
        variances, axes = np.linalg.eigh(kept[:, band].T @ kept[:, band] + np.diag(extra[band]))
        whitening[band, : len(axes)] = axes / np.sqrt(variances.clip(0) + ridge) @ axes.T
    return whitening


def whiten(residuals: Floats, whitening: Floats) -> Floats:
    bands = [slice(first, first + BAND) for first in range(0, len(whitening), BAND)]
    return np.hstack(
        [residuals[:, band] @ whitening[band, : len(whitening[band])] for band in bands]
    )


def fit_rarities(clusters: NDArray[np.int64], cluster_count: int, power: float) -> Floats:
    """A factor for each cluster, which is larger the fewer training rows it holds."""
    counts = np.bincount(clusters, minlength=cluster_count) + 1.0
    return np.asarray((counts / counts.sum()) ** -power, np.float32)
