import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from streamscore.config.model import ModelSettings
from streamscore.errors import UserError
from streamscore.model.fitting import fit_recipes
from streamscore.model.kernel import score_event
from streamscore.model.presets import recipes_for
from streamscore.model.recipe import Scaling
from streamscore.model.rows import ABSENT
from streamscore.model.stack import ModelStack
from tests.model.helpers import Fitted, correlated, rows_of

NUMBERS = correlated(400)
CATEGORIES = np.c_[NUMBERS[:, 0] > 0, np.arange(400) % 5]


@pytest.fixture(scope="module")
def models():
    """Of different depths and widths, and one that never saw the second feature."""
    return [
        Fitted(NUMBERS, CATEGORIES),
        Fitted(NUMBERS * 9, CATEGORIES, preset="paper", hidden=(70, 5, 9), iterations=20),
        Fitted(NUMBERS * [1, np.nan, 0], CATEGORIES, networks=1),
        Fitted(NUMBERS[:1], CATEGORIES[:1], networks=6),
        Fitted(NUMBERS * np.nan, np.full_like(CATEGORIES, ABSENT)),
    ]


@pytest.fixture(scope="module")
def stack(models):
    return ModelStack.of([fitted.model for fitted in models])


@st.composite
def batches(draw):
    count = draw(st.integers(1, 60))
    numbers = draw(arrays(np.float64, (count, 3), elements=st.floats(-3, 3) | st.floats()))
    categories = draw(arrays(np.int32, (count, 2), elements=st.integers(ABSENT, 6)))
    return rows_of(numbers, categories), draw(arrays(np.int32, count, elements=st.integers(0, 4)))


@given(batches())
def test_an_event_scores_the_same_alone_as_in_any_batch(models, stack, batch):
    rows, slots = batch
    factors, clusters = stack.score(rows, slots)
    for row, slot in enumerate(slots):
        alone = score_event(models[slot].stack.words, rows.numbers[row], rows.categories[row], 0)
        assert alone == (factors[row], clusters[row])


@given(batches())
def test_any_floats_give_a_finite_score_and_shares_that_sum_to_one(stack, batch):
    rows, slots = batch
    factors, _ = stack.score(rows, slots)
    shares = stack.explain(rows, slots).shares
    assert np.all(np.isfinite(factors) & (factors > 0))
    assert np.all(shares >= 0)
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_networks_that_share_logarithms_score_as_they_do_apart():
    sizes = 100 * np.exp(2 * correlated(300, features=5, noise=0.5))
    sizes[:, 4] = 7
    later = rows_of(np.r_[sizes, sizes[::-1] + 1])
    plain = recipes_for(ModelSettings(preset="paper", iterations=5), 300)[0]
    logged = plain._replace(view=Scaling("range", logged=True))
    unheard = logged._replace(weight=0.0)

    def factors(*recipes):
        stack = ModelStack.of([fit_recipes(rows_of(sizes), recipes, 0)])
        return stack.score(later, np.zeros(600, np.int32))[0]

    assert np.array_equal(factors(unheard, logged), factors(plain._replace(weight=0.0), logged))


def test_a_stack_scores_the_same_after_saving(stack, tmp_path):
    np.savez(tmp_path / "stack.npz", **stack.arrays())
    loaded = ModelStack.from_arrays(np.load(tmp_path / "stack.npz"))
    rows, slots = rows_of(NUMBERS, CATEGORIES), np.arange(400) % 5
    assert len(loaded) == 5
    assert np.array_equal(loaded.score(rows, slots), stack.score(rows, slots))


def test_no_rows_give_no_scores(stack):
    rows, slots = rows_of(NUMBERS[:0], CATEGORIES[:0]), np.empty(0, np.int32)
    assert stack.score(rows, slots)[0].shape == (0,)
    assert stack.explain(rows, slots).shares.shape == (0, 5)


@pytest.mark.parametrize(
    ("features", "slots", "message"),
    [(2, [0], "features"), (3, [0, 0], "one slot"), (3, [5], "no model"), (3, [-1], "no model")],
)
def test_rows_or_slots_that_do_not_fit_are_refused(stack, features, slots, message):
    with pytest.raises(ValueError, match=message):
        stack.score(rows_of(NUMBERS[:1, :features], CATEGORIES[:1]), np.array(slots))


def test_models_saved_in_another_layout_are_refused(stack):
    saved = stack.arrays()
    for other in ({"words": saved["words"]}, saved | {"layout": saved["layout"] + 1}):
        with pytest.raises(UserError, match="Train again"):
            ModelStack.from_arrays(other)
