"""Fits one key's model to its rows."""

import math

import numpy as np

from streamscore.config.model import ModelSettings
from streamscore.model.absent import DONORS, choose_donors
from streamscore.model.adam import train_with_adam
from streamscore.model.counting import count_categoricals
from streamscore.model.descent import descend
from streamscore.model.emphasis import fit_emphases
from streamscore.model.errors import desk_floats
from streamscore.model.gradient import Examples
from streamscore.model.layout import MODEL, NETWORK, Words, pack
from streamscore.model.network import Design, Widths
from streamscore.model.presets import recipes_for
from streamscore.model.recipe import Adam, Recipe
from streamscore.model.rows import Rows
from streamscore.model.simd import LANES
from streamscore.model.stack import Model, ModelStack
from streamscore.model.views import History, View, view_of
from streamscore.model.weights import Floats, Network, widen

_LEAST_ERROR = 1e-12
_EXACT = 0.005
"""A smaller median error, as discrete data gives, says more of the seed than of the rows."""
_DONOR_CANDIDATES = 512
_TAIL = 0.001
_LEAST_STEEPNESS = 0.4


def fit(rows: Rows, settings: ModelSettings, seed: int) -> Model:
    """The same rows, settings and seed give the same model. Most of the work frees the GIL."""
    return fit_recipes(rows, recipes_for(settings, len(rows.numbers)), seed)


def fit_recipes(rows: Rows, recipes: list[Recipe], seed: int) -> Model:
    history = History(rows.numbers)
    features = len(history.sources)
    recipes = recipes if features else []
    views = {name: view_of(history, name) for name in {recipe.view for recipe in recipes}}
    total_weight = sum(recipe.weight for recipe in recipes)
    networks = [
        _fit_network(
            views[recipe.view],
            recipe._replace(weight=recipe.weight / total_weight),
            np.random.default_rng([seed, index]),
            leads=index == 0,
        )
        for index, recipe in enumerate(recipes)
    ]

    def assemble(categoricals: list[Words], typical_error: float, steepness: float) -> Model:
        words = pack(
            MODEL,
            {"networks": networks, "categoricals": categoricals},
            network_count=len(networks),
            code_length=recipes[0].hidden[1] if recipes else 0,
            levels=recipes[0].levels if recipes else 0,
            typical_error=typical_error,
            steepness=steepness,
        )
        scratch = max((desk_floats(_widths(recipe, features)) for recipe in recipes), default=0)
        return Model(words, rows.numbers.shape[1], len(categoricals), scratch)

    numeric = assemble([], 0.0, 0.0)
    categoricals = count_categoricals(rows)
    return assemble(categoricals, *_error_tail(numeric, rows)) if categoricals else numeric


def _error_tail(numeric: Model, rows: Rows) -> tuple[float, float]:
    """The typical numeric error, and the power of rarity with which errors grow from it."""
    slots = np.zeros(len(rows.numbers), np.int32)
    errors, _ = ModelStack.of([numeric]).score(Rows.of_numbers(rows.numbers), slots)
    typical, rare = np.quantile(errors, [0.5, 1 - _TAIL])
    return float(typical), max(math.log(rare / typical) / -math.log(_TAIL), _LEAST_STEEPNESS)


def _widths(recipe: Recipe, features: int) -> Widths:
    return (features, *recipe.hidden, features)


def examples_of(view: View) -> Examples:
    present = ~np.isnan(view.inputs)
    if present.all():
        return Examples(widen(view.inputs), widen(present), True)
    guessed = np.where(present, view.inputs, np.nanmedian(view.inputs, axis=0))
    return Examples(widen(guessed), widen(present), False)


def train_network(
    examples: Examples, features: int, recipe: Recipe, generator: np.random.Generator
) -> Network:
    design = Design(
        _widths(recipe, features),
        recipe.levels,
        recipe.sigmoid_output,
        recipe.code_centre,
        recipe.code_gain,
    )
    network = Network.random(design, generator)
    if isinstance(recipe.optimiser, Adam):
        train_with_adam(network, examples, recipe.optimiser, recipe.sharpness, generator)
    else:
        descend(network, examples, recipe.optimiser, recipe.sharpness)
    return network


def _fit_network(view: View, recipe: Recipe, generator: np.random.Generator, leads: bool) -> Words:
    """Train a network, measure how it misses, and pack it. The leading one names the cluster."""
    features, examples = len(view.columns), examples_of(view)
    network = train_network(examples, features, recipe, generator)
    outputs, _ = network.reconstruct(examples.values, recipe.sharpness)
    present = examples.present[:, :features]
    residuals = (examples.values - outputs)[:, :features] * present
    emphases = fit_emphases(residuals, present) if recipe.emphasised else np.ones(features)
    errors = np.square(residuals * emphases, dtype=np.float32).mean(axis=1)
    sections = {
        "columns": [view.columns],
        "shifts": [widen(view.squash.shifts[None])] if view.squash else [],
        # Layers are read in whole vectors, so harmless numbers must follow the last.
        "layers": [*network.layers(), np.zeros(LANES, np.float32)],
        "emphases": [widen(emphases[None])],
        "donors": [_donors(examples, features, errors, generator)],
    }
    return pack(
        NETWORK,
        sections,
        features=features,
        **dict(zip(("encoder", "middle", "decoder"), recipe.hidden, strict=True)),
        levels=recipe.levels,
        sigmoid_output=recipe.sigmoid_output,
        squashed=view.squash is not None,
        clustered=leads,
        weight=recipe.weight,
        floor=max(recipe.floor * max(float(np.median(errors)), _EXACT), _LEAST_ERROR),
        sharpness=recipe.sharpness,
        code_centre=recipe.code_centre,
        code_gain=recipe.code_gain,
        squash_gain=view.squash.gain if view.squash else 1.0,
    )


def _donors(
    examples: Examples, features: int, errors: Floats, generator: np.random.Generator
) -> Floats:
    """Rows that span the history, apart from its worst-fitting hundredth."""
    sample = generator.permutation(len(errors))[:_DONOR_CANDIDATES]
    best_first = sample[np.argsort(errors[sample], kind="stable")]
    donors = np.empty((features, DONORS), np.float32)
    choose_donors(examples.values[best_first[: len(sample) - len(sample) // 100]], donors)
    return donors
