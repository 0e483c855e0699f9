"""Missing values, predicted from the other features by tiny networks that learn typical rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPRegressor

from streamscore.config.curation import CurationConfig
from streamscore.curation.classes import Floats, Indices, Mask, without_sole_rows
from streamscore.curation.encoding import CategoryInput, Encoding
from streamscore.curation.features import Features, as_array, is_absent
from streamscore.curation.networks import fitted, smallest_network, tiny_settings
from streamscore.curation.outputs import classifier_outputs
from streamscore.curation.selection import select
from streamscore.curation.verdicts import in_lowest_share, judge_outputs

LEARNED_ROWS = 3_000
REGRESSION_UNITS = 4
REGRESSION_DECAY = 3.0
ATYPICAL_SHARE = 0.05


def fill_gaps(features: Features, readable: Mask, seed: int) -> dict[str, NDArray[Any]]:
    """Each feature that has both values and gaps, with the gaps of the readable rows filled."""
    encoding = Encoding.fit(features)
    filled: dict[str, NDArray[Any]] = {}
    for name, column in (features.numbers | features.categories).items():
        absent = is_absent(column)
        known, gaps = np.flatnonzero(~absent & readable), np.flatnonzero(absent & readable)
        if not len(known) or not len(gaps):
            continue
        learned = np.random.default_rng(seed).permutation(known)[:LEARNED_ROWS]
        if name in features.numbers:
            filled[name] = features.numbers[name].copy()
            filled[name][gaps] = _predict_numbers(features, encoding, name, learned, gaps, seed)
        else:
            filled[name] = as_array(features.categories[name])
            filled[name][gaps] = _predict_texts(features, encoding, name, learned, gaps, seed)
    return filled


def _predict_numbers(
    features: Features, encoding: Encoding, name: str, learned: Indices, gaps: Indices, seed: int
) -> Floats:
    """A number has no class: its typical rows are those that a first network fits well."""
    values = features.numbers[name][learned]
    target, others = encoding.numbers[name], encoding.without(name)
    if others.is_empty:
        return np.full(len(gaps), target.median)
    inputs, scaled = others.encode(features, learned), target.scale(values)
    network = MLPRegressor(**tiny_settings(REGRESSION_UNITS, REGRESSION_DECAY, seed))
    errors = np.abs(fitted(network, inputs, scaled).predict(inputs) - scaled)
    typical = ~in_lowest_share(-errors, ATYPICAL_SHARE)
    fitted(network, inputs[typical], scaled[typical])
    predicted = others.apply(network.predict, features, gaps).clip(scaled.min(), scaled.max())
    return target.unscale(predicted).clip(values.min(), values.max())


def _predict_texts(
    features: Features, encoding: Encoding, name: str, learned: Indices, gaps: Indices, seed: int
) -> NDArray[np.object_]:
    """The feature's commonest values are classes, and a compact classifier tells them apart."""
    examples, others = features.take(learned), encoding.without(name)
    target = CategoryInput.fit(examples.categories[name])
    values = np.array(list(target.positions), dtype=object)
    classes = without_sole_rows(target.classify(examples.categories[name]))
    if others.is_empty or classes.max() < 1:
        return np.full(len(gaps), values[0], dtype=object)
    settings = CurationConfig()
    outputs = classifier_outputs(examples.without(name), classes, settings, seed)
    judgement = judge_outputs(outputs, classes)
    typical = np.flatnonzero(select(judgement.typicality, classes, judgement.outlier, settings))
    network = smallest_network(others.encode(examples, typical), classes[typical], seed)
    return values.take(others.apply(network.predict, features, gaps))
