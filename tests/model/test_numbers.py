import sys

import numpy as np
import pytest

from streamscore.config.model import ModelSettings
from streamscore.model.fitting import fit
from tests.model.helpers import Fitted, correlated, rows_of

HISTORY, LATER = correlated(3000), correlated(5000, seed=1)
PRESETS = [{}, {"preset": "paper", "iterations": 100}]


@pytest.fixture(scope="module")
def fitted():
    return Fitted(HISTORY * [1, 10, 1000] + [0, 500, 0])


def test_the_same_rows_and_seed_give_the_same_weights():
    first, again, other = (fit(rows_of(HISTORY), ModelSettings(), seed).words for seed in (3, 3, 4))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_usual_values_in_an_unusual_combination_stand_out(fitted):
    threshold = fitted.threshold(LATER * [1, 10, 1000] + [0, 500, 0])
    assert fitted.factors([[1.5, 485, 1500]]) > threshold > fitted.factors([[1.5, 515, 1500]])


def test_the_odd_feature_is_blamed_and_expectations_are_in_the_users_units(fitted):
    explanation = fitted.explain([[0.5, 505, 500], [0.5, 700, 500]])
    assert np.all(np.abs(explanation.numbers[0] - [0.5, 505, 500]) < [0.3, 3, 300])
    assert explanation.shares[1, 1] > 0.7
    assert explanation.numbers[1, 1] < 550


@pytest.mark.parametrize("settings", PRESETS)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_factor_rises_with_grossness_up_to_the_largest_float(settings, sign):
    sizes = [*10.0 ** np.arange(1, 30), 1e50, 1e100, 1e200, 1e300, sys.float_info.max / 1e3, np.inf]
    factors = Fitted(HISTORY, **settings).factors([[0, sign * size, 0] for size in sizes])
    assert np.all(np.diff(factors) > 0)
    assert np.isfinite(factors[-1])


@pytest.mark.parametrize("settings", PRESETS)
def test_a_large_offset_costs_no_precision(settings):
    fitted = Fitted(HISTORY + 1e12, **settings)
    assert fitted.factors([[1e12, 1e12 + 12, 1e12]]) > fitted.threshold(LATER + 1e12)
    assert fitted.factors([[1e12, 1e12, 1e12]]) < fitted.threshold(LATER + 1e12)


@pytest.mark.parametrize("settings", PRESETS)
@pytest.mark.parametrize(
    ("constant", "changed"), [(0, 1), (0, 0.001), (0.3, 0.4), (443, 444), (1e12, 1e12 + 1)]
)
def test_a_constant_is_quiet_until_it_changes(settings, constant, changed):
    def beside(numbers, value):
        return np.c_[numbers, np.full(len(numbers), value)]

    fitted = Fitted(beside(HISTORY, constant), **settings)
    threshold = fitted.threshold(beside(LATER, constant))
    rounded = fitted.factors(beside(LATER, np.nextafter(constant, np.inf)))
    assert np.mean(rounded > threshold) < 0.002
    assert np.mean(fitted.factors(beside(LATER, changed)) > threshold) > 0.99
    explanation = fitted.explain(beside(LATER[:1], changed))
    assert explanation.numbers[0, 3] == pytest.approx(constant, rel=1e-15)
    assert explanation.shares.argmax() == 3


def test_a_change_is_seen_where_everything_was_constant():
    fitted = Fitted(np.full((100, 2), 7.0))
    assert fitted.factors([[7, 8]]) > 10 * fitted.factors([[7, 7]])


@pytest.mark.parametrize("wild", [2.0**63, 1e308, np.inf])
def test_one_wild_value_in_the_history_does_not_blind_a_feature(wild):
    fitted = Fitted(np.r_[HISTORY, [[0, wild, 0]]])
    assert fitted.factors([[0, 30, 0]]) > fitted.threshold(LATER)


def test_an_outlier_among_two_thousand_features_is_found_by_a_model_of_modest_size():
    fitted = Fitted(correlated(200, features=2000))
    later = correlated(50, features=2000, seed=1)
    later[0, 1777] = 100
    assert fitted.factors(later).argmax() == 0
    assert fitted.explain(later[:1]).shares.argmax() == 1777
    assert fitted.model.words.nbytes < 10e6


def test_a_sentinel_does_not_blind_a_feature_that_is_nearly_always_zero():
    history = np.c_[HISTORY, np.zeros(3000)]
    history[:10, 3] = [1, 1, 1, 2, 2, 2, 3, 3, 4, 2**31]
    fitted = Fitted(history)
    assert fitted.factors([[0, 0, 0, 40]]) > fitted.threshold(np.c_[LATER, np.zeros(5000)])


def test_one_feature_eight_deviations_out_among_thirty_stands_out():
    history, later = np.random.default_rng(0).normal(size=(2, 6000, 30))
    fitted, spiked = Fitted(history), later[:200] * (np.arange(30) > 0) + 8 * (np.arange(30) == 0)
    assert np.mean(fitted.factors(spiked) > fitted.threshold(later)) > 0.9
