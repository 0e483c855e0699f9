"""Typicality as a classifier's output for a row's own class.

Sane and Ghatol, "Use of Instance Typicality for Efficient Detection of Outliers with Neural
Network Classifiers".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from sklearn.base import clone

from streamscore.config.curation import CurationConfig
from streamscore.curation.classes import NO_CLASS, Classes, Floats, Indices, deal_folds, sample
from streamscore.curation.encoding import Encoding, blocks
from streamscore.curation.features import Features
from streamscore.curation.networks import (
    TRIAL_FOLDS,
    TRIAL_ROWS,
    Classifier,
    fitted,
    judging_network,
)
from streamscore.errors import UserError

DECAYS = (14.0, 6.0, 2.0, 0.2)


class Outputs(NamedTuple):
    """For each row. NaN or `NO_CLASS` where it has no class."""

    own: Floats
    highest: Floats
    likeliest: Classes


def classifier_outputs(
    features: Features,
    classes: Classes,
    settings: CurationConfig,
    seed: int,
    classifier: Classifier | None = None,
) -> Outputs:
    """Needs two or more classes, each of two or more rows."""
    task = _Task(features, classes, Encoding.fit(features), seed)
    _check(len(task.known), settings, classifier)
    if classifier is None:
        classifier = task.best_network(settings)
    return task.outputs(classifier, settings)


def _check(class_count: int, settings: CurationConfig, classifier: Classifier | None) -> None:
    if class_count > 2 and (settings.outputs == "one" or settings.boundary is not None):
        setting = "outputs: one" if settings.outputs == "one" else "boundary"
        raise UserError(
            f"`{setting}` is for two classes, and the label has {class_count}. Leave it unset."
        )
    if classifier is not None and not hasattr(classifier, "predict_proba"):
        raise UserError(
            f"{type(classifier).__name__} gives no probabilities. "
            "Wrap it in sklearn.calibration.CalibratedClassifierCV."
        )


@dataclass(frozen=True)
class _Task:
    features: Features
    classes: Classes
    encoding: Encoding
    seed: int

    @property
    def labelled(self) -> Indices:
        return np.flatnonzero(self.classes != NO_CLASS)

    @property
    def known(self) -> Classes:
        return np.unique(self.classes[self.labelled])

    def best_network(self, settings: CurationConfig) -> Classifier:
        """Too little weight decay learns wrong labels by heart; too much misses fine structure."""
        rows = sample(self.classes, self.labelled, TRIAL_ROWS, np.random.default_rng(self.seed))
        trial = _Task(self.features.take(rows), self.classes[rows], self.encoding, self.seed)
        plain = replace(settings, folds=TRIAL_FOLDS, in_sample=False, boundary=None)
        per_class = settings.outputs == "per_class"
        return max(
            (judging_network(len(self.known), per_class, decay, self.seed) for decay in DECAYS),
            key=lambda network: np.log(trial.outputs(network, plain).own + 1e-6).mean(),
        )

    def outputs(self, classifier: Classifier, settings: CurationConfig) -> Outputs:
        own, highest = np.full((2, len(self.classes)), np.nan)
        likeliest = np.full_like(self.classes, NO_CLASS)
        known = self.known
        for learned, judged in self._splits(settings):
            inputs = self.encoding.encode(self.features, learned)
            model = fitted(clone(classifier), inputs, np.searchsorted(known, self.classes[learned]))
            for rows in blocks(judged):
                outputs = model.predict_proba(self.encoding.encode(self.features, rows))
                if settings.boundary is not None:
                    outputs = centred_on(settings.boundary, outputs)
                own[rows] = outputs[range(len(rows)), np.searchsorted(known, self.classes[rows])]
                highest[rows] = outputs.max(axis=1)
                likeliest[rows] = known[outputs.argmax(axis=1)]
        return Outputs(own, highest, likeliest)

    def _splits(self, settings: CurationConfig) -> Iterator[tuple[Indices, Indices]]:
        """Pairs of the rows to learn from and the rows to judge."""
        random = np.random.default_rng(self.seed)
        rows = self.labelled
        if settings.in_sample:
            yield sample(self.classes, rows, settings.training_rows, random), rows
            return
        fold_of = deal_folds(self.classes, settings.folds, random)[rows]
        for fold in np.unique(fold_of):
            learned = sample(self.classes, rows[fold_of != fold], settings.training_rows, random)
            yield learned, rows[fold_of == fold]


def centred_on(boundary: float, outputs: Floats) -> Floats:
    """Shift two classes' odds, so that an output of `boundary` for the second becomes 0.5.

    >>> centred_on(0.2, np.array([[0.8, 0.2], [0.5, 0.5]])).round(2).tolist()
    [[0.5, 0.5], [0.2, 0.8]]
    """
    weighted = outputs * np.array([boundary, 1 - boundary])
    centred: Floats = weighted / weighted.sum(axis=1, keepdims=True)
    return centred
