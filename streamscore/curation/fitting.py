"""Fitting a replicator model on its typical rows alone."""

from streamscore.config.model import ModelSettings
from streamscore.curation.verdicts import in_lowest_share
from streamscore.model.fitting import fit
from streamscore.model.rows import Rows
from streamscore.model.stack import Model, ModelStack
from streamscore.training.learning import score


def fit_typical(rows: Rows, settings: ModelSettings, seed: int, *, outlier_share: float) -> Model:
    """Fit, leave out the rows that the model ranks highest, and fit again."""
    model = fit(rows, settings, seed)
    factors, _ = score(ModelStack.of([model]), rows)
    outlier = in_lowest_share(-factors, outlier_share)
    return fit(rows.take(~outlier), settings, seed) if outlier.any() else model
