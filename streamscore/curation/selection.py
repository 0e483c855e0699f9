"""Bands of typicality, and the rows that are chosen from each class."""

import numpy as np

from streamscore.config.curation import CurationConfig
from streamscore.curation.classes import Classes, Floats, Indices, Mask, ranked_members

BANDS = tuple(f"{tenth / 10:.1f}-{(tenth - 1) / 10:.1f}" for tenth in range(10, 0, -1))
UPPER_BANDS = 5
SELECTED_AT_LEAST = 5


def band_of(typicality: Floats) -> Indices:
    """Positions in `BANDS`. A band includes its lower edge; NaN lies past the last.

    >>> [BANDS[band] for band in band_of(np.array([1.0, 0.9, 0.5, 0.0]))]
    ['1.0-0.9', '1.0-0.9', '0.6-0.5', '0.1-0.0']
    """
    return np.searchsorted(-np.arange(9, -1, -1) / 10, -typicality)


def select(typicality: Floats, classes: Classes, outlier: Mask, settings: CurationConfig) -> Mask:
    selected = np.zeros(len(classes), dtype=bool)
    for ranked in ranked_members(classes, typicality):
        quota = max(SELECTED_AT_LEAST, round(settings.share * len(ranked)))
        inliers = ranked[~outlier[ranked]]
        match settings.select:
            case "inliers":
                selected[inliers] = True
            case "most":
                selected[inliers[:quota]] = True
            case "least":
                selected[ranked[-quota:]] = True
            case "bands":
                selected[inliers[_across_bands(band_of(typicality[inliers]), quota)]] = True
    return selected


def _across_bands(bands: Indices, quota: int) -> Indices:
    """Positions in a ranking: equally many from each upper band, evenly spaced within it."""
    sizes = np.bincount(bands, minlength=UPPER_BANDS)[:UPPER_BANDS]
    if sizes.sum() <= quota:
        return np.arange(min(quota, len(bands)))
    starts = np.cumsum(sizes) - sizes
    return np.concatenate(
        [
            start + np.arange(count) * size // max(count, 1)
            for start, size, count in zip(starts, sizes, _share_out(quota, sizes), strict=True)
        ]
    )


def _share_out(quota: int, sizes: Indices) -> Indices:
    """Equal shares, but a thin band gives all it has and the others make up the rest.

    >>> _share_out(20, np.array([50, 9, 2, 0, 30])).tolist()
    [6, 6, 2, 0, 6]
    """
    shares = np.zeros_like(sizes)
    for served, band in enumerate(np.argsort(sizes, kind="stable")):
        shares[band] = min(sizes[band], (quota - shares.sum()) // (len(sizes) - served))
    return shares
