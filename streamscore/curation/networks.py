"""The neural classifiers: one that judges typicality, and the smallest that fits a selection."""

import warnings
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from streamscore.curation.classes import Classes, Floats

ITERATIONS = 100
COMPACT_UNITS = (1, 2, 4, 8, 16, 32)
COMPACT_DECAYS = (1.0, 0.03)
ACCURACY_GIVEN_UP = 0.02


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
        return outputs / outputs.sum(axis=1, keepdims=True)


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
    """The smallest and smoothest network that fits these rows about as well as any."""
    tried: list[tuple[MLPClassifier, float]] = []
    for units in COMPACT_UNITS:
        for decay in COMPACT_DECAYS:
            network = fitted(MLPClassifier(**tiny_settings(units, decay, seed)), inputs, classes)
            tried.append((network, network.score(inputs, classes)))
            if tried[-1][1] >= 1 - ACCURACY_GIVEN_UP:
                return network
    enough = max(accuracy for _, accuracy in tried) - ACCURACY_GIVEN_UP
    return next(network for network, accuracy in tried if accuracy >= enough)


def count_weights(network: MLPClassifier) -> int:
    return sum(layer.size for layer in network.coefs_ + network.intercepts_)
