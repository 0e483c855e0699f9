"""Small labelled tables whose right answers are known."""

import numpy as np

import streamscore

FEATURES = ["x", "y"]


def blobs(sizes, gap=5.0, seed=0):
    """A round cloud for each class, `gap` deviations apart along x."""
    random = np.random.default_rng(seed)
    classes = np.repeat(np.arange(len(sizes)), list(sizes.values()))
    return {
        "x": random.normal(classes * gap),
        "y": random.normal(size=len(classes)),
        "kind": np.array(list(sizes), dtype=object)[classes],
    }


def curate(data, **settings):
    return streamscore.curate(data, **{"label": "kind", "features": FEATURES} | settings)
