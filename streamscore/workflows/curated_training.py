"""Curate, then train."""

from functools import partial

from streamscore.bundle.bundle import Bundle
from streamscore.config import Config
from streamscore.curation.fitting import fit_typical
from streamscore.training.progress import Progress
from streamscore.training.train import train


def train_curated(data: object, config: Config, progress: Progress | None = None) -> Bundle:
    """Only the fitting is curated: ranks calibrated on typical rows would flood the alerts."""
    fit = partial(fit_typical, outlier_share=config.curation.outlier_share)
    return train(data, config, progress, fit=fit)
