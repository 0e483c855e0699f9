"""The compiled network against the paper's formulas, written out in float64."""

import numpy as np
import pytest

from streamscore.config.model import ModelSettings
from streamscore.model.adam import train_with_adam
from streamscore.model.descent import descend, error_and_gradient
from streamscore.model.fitting import examples_of, fit_recipes, train_network
from streamscore.model.gradient import BATCH
from streamscore.model.network import Design
from streamscore.model.presets import recipes_for
from streamscore.model.recipe import Adam, Descent
from streamscore.model.stack import ModelStack
from streamscore.model.views import History, View, view_of
from streamscore.model.weights import Network
from tests.model.helpers import Fitted, correlated, rows_of


def by_the_formulas(design, layers, inputs, sharpness):
    def dense(signal, layer):
        return signal @ layer[:-1].astype(float) + layer[-1]

    drive, levels = dense(np.tanh(dense(inputs, layers[0])), layers[1]), design.levels
    risers = sum(np.tanh(sharpness * (drive - j / levels)) for j in range(1, levels))
    stairs = 0.5 + risers / (2 * (levels - 1))
    code = (stairs - design.code_centre) * design.code_gain
    outputs = dense(np.tanh(dense(code, layers[2])), layers[3])
    digits = np.rint(stairs * (levels - 1)).astype(int)
    return 1 / (1 + np.exp(-outputs)) if design.sigmoid_output else outputs, digits


def examples(inputs):
    return examples_of(View(np.empty(0), inputs))


DESIGNS = [
    Design((3, 35, 3, 35, 3), 4, True, 0.0, 1.0),
    Design((19, 8, 17, 5, 19), 3, False, 0.5, 4.0),
]


@pytest.mark.parametrize("design", DESIGNS)
def test_the_forward_pass_follows_the_formulas(design):
    generator = np.random.default_rng(0)
    network, inputs = (
        Network.random(design, generator),
        generator.normal(size=(103, design.widths[0])),
    )
    outputs, clusters = network.reconstruct(examples(inputs).values, 100.0)
    expected, digits = by_the_formulas(design, network.layers(), inputs, 100.0)
    np.testing.assert_allclose(outputs[:, : design.widths[0]], expected, atol=2e-3)
    assert clusters.tolist() == [int("".join(map(str, row)), design.levels) for row in digits]


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("sharpness", [4.0, 100.0])
def test_the_gradient_matches_finite_differences(design, sharpness):
    generator = np.random.default_rng(1)
    network, inputs = Network.random(design, generator), generator.random((130, design.widths[0]))
    layers = [layer.astype(float) for layer in network.layers()]

    def mean_squared_error():
        return np.mean((by_the_formulas(design, layers, inputs, sharpness)[0] - inputs) ** 2)

    error, gradient = error_and_gradient(network, examples(inputs), sharpness)
    assert error == pytest.approx(mean_squared_error(), rel=1e-4)
    for layer, slopes in zip(layers, Network(design, gradient).layers(), strict=True):
        numerical = np.empty(layer.shape)
        for weight in np.ndindex(layer.shape):
            layer[weight] += 1e-6
            above = mean_squared_error()
            layer[weight] -= 2e-6
            numerical[weight] = (above - mean_squared_error()) / 2e-6
            layer[weight] += 1e-6
        np.testing.assert_allclose(slopes, numerical, atol=3e-3 * np.abs(numerical).max())


def test_descent_undoes_a_step_that_raises_the_error():
    network = Network.random(DESIGNS[0], np.random.default_rng(0))
    before, rows = network.weights.copy(), examples(np.random.default_rng(0).random((50, 3)))
    descend(network, rows, Descent(3, 1e4, 1e4, 1.005, 0.98, 0.01), 100.0)
    assert np.array_equal(network.weights, before)


@pytest.mark.parametrize(("max_rate", "second_rate"), [(0.02, 0.02), (0.01, 0.01)])
def test_descent_raises_its_rate_after_a_fall_until_the_limit(max_rate, second_rate):
    rows = examples(np.random.default_rng(0).random((50, 3)))
    trained, by_hand = (Network.random(DESIGNS[0], np.random.default_rng(0)) for _ in range(2))
    descend(trained, rows, Descent(2, 0.01, max_rate, 2.0, 0.98, 0.01), 4.0)
    for rate in (0.01, second_rate):
        by_hand.weights[:] -= rate * error_and_gradient(by_hand, rows, 4.0)[1]
    assert np.array_equal(trained.weights, by_hand.weights)


def test_descent_lowers_its_rate_after_an_undone_step():
    rows = examples(np.random.default_rng(0).random((50, 3)))
    trained, by_hand = (Network.random(DESIGNS[0], np.random.default_rng(0)) for _ in range(2))
    descend(trained, rows, Descent(2, 2.0**14, 0.02, 1.005, 2.0**-20, 0.01), 4.0)
    by_hand.weights[:] -= 2.0**-6 * error_and_gradient(by_hand, rows, 4.0)[1]
    assert np.array_equal(trained.weights, by_hand.weights)


@pytest.mark.parametrize("trim", [0.0, 0.4])
def test_adams_first_step_goes_down_the_slope_of_the_rows_that_fit_best(trim):
    inputs = np.random.default_rng(0).normal(size=(500, 19))
    trained, start = (Network.random(DESIGNS[1], np.random.default_rng(0)) for _ in range(2))
    plan = Adam(steps=1, noise=0.0, trim=trim, decay=0.0, first_sharpness=4.0)
    train_with_adam(trained, examples(inputs), plan, 4.0, np.random.default_rng(1))

    batch = inputs[np.random.default_rng(1).integers(500, size=BATCH, dtype=np.int32)]
    errors = np.sum((by_the_formulas(start.design, start.layers(), batch, 4.0)[0] - batch) ** 2, 1)
    best = batch[errors <= np.quantile(errors, 1 - trim, method="inverted_cdf")]
    slopes = error_and_gradient(start, examples(best), 4.0)[1]
    clear = np.abs(slopes) > 1e-5
    assert clear.sum() > 400
    moves = (trained.weights - start.weights)[clear]
    np.testing.assert_allclose(moves, -plan.rate * np.sign(slopes[clear]), rtol=0.01)


@pytest.mark.parametrize(
    ("features", "settings"),
    [
        (3, {"hidden": (35, 3, 35)}),
        (3, {"hidden": (40, 3, 21), "log": True}),
        (1, {"hidden": (1, 1, 1)}),
        (16, {"hidden": (16, 2, 32), "levels": 9, "sharpness": 30}),
        (33, {"hidden": (17, 19, 5), "levels": 2, "output": "linear"}),
    ],
)
def test_the_kernel_gives_the_papers_outlier_factor_and_cluster(features, settings):
    numbers = np.exp(correlated(300, features, noise=0.5))
    settings = settings | {"preset": "paper", "iterations": 50}
    bent = np.log(numbers + 1) if settings.get("log") else numbers
    inputs = (bent - bent.min(axis=0)) / np.ptp(bent, axis=0)
    (recipe,) = recipes_for(ModelSettings(**settings), len(numbers))
    layers = train_network(
        examples(inputs), features, recipe, np.random.default_rng([0, 0])
    ).layers()
    levels = settings.get("levels", 4)
    published = Design(None, levels, "output" not in settings, code_centre=0, code_gain=1)
    outputs, digits = by_the_formulas(published, layers, inputs, settings.get("sharpness", 100))

    stack, slots = Fitted(numbers, **settings).stack, np.zeros(300, np.int32)
    factors, clusters = stack.score(rows_of(numbers), slots)
    errors = np.mean((outputs - inputs) ** 2, axis=1)
    np.testing.assert_allclose(factors, errors, rtol=1e-3, atol=1e-6)
    assert clusters.tolist() == [int("".join(map(str, row)), levels) for row in digits]
    assert stack.codes(clusters, slots) == digits.tolist()


@pytest.mark.parametrize(
    "recipe", recipes_for(ModelSettings(), 300), ids=lambda recipe: recipe.view.divisor
)
def test_the_kernel_reconstructs_as_training_does_in_every_robust_view(recipe):
    numbers = 100 * np.exp(2 * correlated(300, features=18, noise=0.5))
    recipe = recipe._replace(emphasised=False, floor=0.0)
    rows = examples_of(view_of(History(numbers), recipe.view))
    network = train_network(rows, 18, recipe, np.random.default_rng([0, 0]))
    outputs, _ = network.reconstruct(rows.values, recipe.sharpness)

    stack = ModelStack.of([fit_recipes(rows_of(numbers), [recipe], 0)])
    factors, _ = stack.score(rows_of(numbers), np.zeros(300, np.int32))
    errors = np.mean((outputs - rows.values)[:, :18] ** 2, axis=1)
    np.testing.assert_allclose(factors, errors, rtol=1e-2)
