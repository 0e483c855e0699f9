"""The neural classifiers: one that judges typicality, and the smallest that fits a selection."""

import warnings
from itertools import product
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from streamscore.curation.classes import Classes, Floats, deal_folds, members, sample

ITERATIONS = 100
TRIAL_ROWS = 3_000
TRIAL_FOLDS = 3
MOST_UNITS = 32
COMPACT_DECAYS = (1.0, 0.1)
RECALL_GIVEN_UP = 0.03


class Classifier(Protocol):
    """What is needed of a scikit-learn classifier."""

    def fit(self, inputs: Floats, classes: Classes, /) -> Self: ...

    def predict_proba(self, inputs: Floats, /) -> Floats: ...


Estimator = TypeVar("Estimator", bound=Classifier)


def fitted(estimator: Estimator, inputs: Floats, targets: NDArray[Any]) -> Estimator:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Stopping early is intended.
        return estimator.fit(inputs, targets)


class OutputPerClass(MLPClassifier):  # type: ignore[misc]
    """Two output neurons for two classes, where scikit-learn would use one."""

    def fit(self, inputs: Floats, classes: Classes) -> Self:
        super().fit(inputs, np.equal.outer(classes, np.unique(classes)))
        return self

    def predict_proba(self, inputs: Floats) -> Floats:
        outputs: Floats = super().predict_proba(inputs) + np.finfo(float).tiny
        outputs /= outputs.sum(axis=1, keepdims=True)
        return outputs


def judging_network(class_count: int, per_class: bool, decay: float, seed: int) -> Classifier:
    kind = OutputPerClass if per_class and class_count == 2 else MLPClassifier
    network: Classifier = kind(
        hidden_layer_sizes=(min(max(16, 3 * class_count), 64),),
        solver="lbfgs",
        alpha=decay,
        max_iter=ITERATIONS,
        random_state=seed,
    )
    return network


def tiny_settings(units: int, decay: float, seed: int) -> dict[str, object]:
    return {
        "hidden_layer_sizes": (units,),
        "activation": "tanh",
        "solver": "lbfgs",
        "alpha": decay,
        "max_iter": ITERATIONS,
        "random_state": seed,
    }


def smallest_network(inputs: Floats, classes: Classes, seed: int) -> MLPClassifier:
    """The smallest and smoothest network that predicts held-out rows about as well as any."""
    least_units = min(len(np.unique(classes)), MOST_UNITS // 4)
    tried: list[tuple[MLPClassifier, float]] = []
    for units, decay in product((least_units, 4 * least_units, MOST_UNITS), COMPACT_DECAYS):
        network = MLPClassifier(**tiny_settings(units, decay, seed))
        tried.append((network, _held_out_recall(network, inputs, classes, seed)))
        if tried[-1][1] >= 1 - RECALL_GIVEN_UP:
            break
    enough = max(recall for _, recall in tried) - RECALL_GIVEN_UP
    return fitted(next(each for each, recall in tried if recall >= enough), inputs, classes)


def _held_out_recall(network: MLPClassifier, inputs: Floats, classes: Classes, seed: int) -> float:
    """The mean over classes, so that a network can't pass by ignoring a rare one."""
    random = np.random.default_rng(seed)
    rows = sample(classes, np.arange(len(classes)), TRIAL_ROWS, random)
    fold_of = deal_folds(classes[rows], TRIAL_FOLDS, random)
    right = np.zeros(len(classes), dtype=bool)
    for fold in np.unique(fold_of):
        learned, held = rows[fold_of != fold], rows[fold_of == fold]
        fitted(network, inputs[learned], classes[learned])
        right[held] = network.predict(inputs[held]) == classes[held]
    return float(np.mean([right[own].mean() for own in members(classes, rows)]))


def count_weights(network: MLPClassifier) -> int:
    return sum(layer.size for layer in network.coefs_ + network.intercepts_)
