"""The calibration targets, on a few shapes. `benchmarks.calibration` runs the whole grid."""

import numpy as np
import pytest

import streamscore
from tests.support.shapes import CONTINUOUS, DISCRETE, FEATURES, SHAPES, columns, keyed, placed


def scorer_for(data, **settings):
    return streamscore.Scorer(streamscore.train(data, features=FEATURES, **settings))


def excesses(ranks):
    return np.array([np.mean(ranks > rank) / (1 - rank) for rank in (0.99, 0.999)])


@pytest.mark.parametrize("shape", ["correlated", "lognormal", "Student-t, 3 degrees"])
def test_a_large_key_alerts_within_half_of_the_target(shape):
    random = np.random.default_rng(0)
    scorer = scorer_for(columns(CONTINUOUS[shape](random, 100_000)))
    found = excesses(scorer.score(columns(CONTINUOUS[shape](random, 200_000))).rank)
    assert ((found > 1 / 1.5) & (found < 1.5)).all()
    assert not scorer.bundle.manifest.groups


@pytest.mark.parametrize("shape", DISCRETE)
def test_discrete_data_and_constant_columns_never_flood(shape):
    random = np.random.default_rng(0)
    scorer = scorer_for(columns(DISCRETE[shape](random, 60_000)))
    scores = scorer.score(columns(DISCRETE[shape](random, 100_000)))
    assert (excesses(scores.rank) < 1.5).all()
    assert scores.alert.mean() < 0.0015


def small_keys(shape):
    """A scorer for 60 keys of 50 to 500 rows, and its pooled alert rates over their targets."""
    random, sizes = np.random.default_rng(0), np.geomspace(50, 500, 60).astype(int)
    scorer = scorer_for(keyed(shape, random, sizes), key="key")
    return scorer, excesses(scorer.score(keyed(shape, random, [2_000] * 60)).rank)


@pytest.mark.parametrize("shape", ["normal", "Student-t, 3 degrees"])
def test_small_keys_alert_at_most_three_times_too_often_and_on_gross_outliers(shape):
    scorer, found = small_keys(shape)
    assert (found < 3).all()
    gross = SHAPES[shape](np.random.default_rng(1), 60) + np.array([0, 0, 1_000])
    assert scorer.score(placed(gross, range(60))).alert.all()


def test_small_keys_of_discrete_data_alert_at_most_three_times_too_often():
    assert (small_keys("Poisson")[1] < 3).all()


@pytest.mark.parametrize("rows", [50, 400])
def test_a_small_history_without_a_key_is_fitted_whole_and_ranked_soundly(rows):
    random = np.random.default_rng(0)
    scorers = [scorer_for(columns(random.normal(size=(rows, 3)))) for _ in range(5)]
    unseen = columns(random.normal(size=(20_000, 3)))
    ranks = np.concatenate([scorer.score(unseen).rank for scorer in scorers])
    assert (excesses(ranks) < 3).all()
    assert 0.4 < ranks.mean() < 0.6
    for scorer in scorers:
        scores = scorer.score(columns([[0, 30, 0]]))
        assert scores.alert[0] and not scores.fallback[0]
        assert scorer.bundle.statistics.fitted_rows[-1] == rows


def test_no_normal_row_in_a_million_is_as_rare_as_a_gross_outlier():
    random = np.random.default_rng(0)
    scorer = scorer_for(columns(random.normal(size=(20_000, 3))))
    assert (1 - scorer.score(columns(random.normal(size=(1_000_000, 3)))).rank).min() > 1e-8
    assert 1 - scorer.score(columns([[0, 100, 0]])).rank[0] < 1e-9


def test_a_small_keys_first_step_in_a_count_is_quiet_if_other_keys_take_it_but_a_leap_alerts():
    numbers = DISCRETE["Poisson"](np.random.default_rng(0), 3_000)
    keys = np.arange(3_000) % 50
    numbers[keys == 0, 0] = 0
    scorer = scorer_for(columns(numbers, key=keys), key="key")
    assert scorer.score(columns([[1, 0, 4], [10, 0, 4]], key=[0, 0])).alert.tolist() == [
        False,
        True,
    ]


@pytest.mark.parametrize("shape", ["flags", "mostly zero"])
@pytest.mark.parametrize("rows", [50, 150])
def test_a_feature_that_seldom_moves_does_not_flood_small_keys_of_any_scale(shape, rows):
    random = np.random.default_rng(0)
    scorer = scorer_for(keyed(shape, random, [rows] * 60), key="key")
    assert (excesses(scorer.score(keyed(shape, random, [2_000] * 60)).rank) < 3).all()
    gross = SHAPES[shape](random, 60) + np.array([0, 0, 100_000])
    assert scorer.score(placed(gross, range(60))).alert.all()


@pytest.mark.parametrize(("rows", "step_alerts"), [(60, False), (2_000, True)])
def test_only_a_long_history_shows_that_one_step_of_a_still_count_is_rare(rows, step_alerts):
    numbers = np.random.default_rng(0).normal(size=(rows, 3)) * [1, 1, 0]
    alert = scorer_for(columns(numbers)).score(columns([[0, 0, 1], [0, 0, 30]])).alert
    assert alert.tolist() == [step_alerts, True]


def test_one_step_alerts_in_a_small_key_if_no_key_ever_took_it():
    numbers = np.random.default_rng(0).normal(size=(3_000, 3)) * [1, 1, 0]
    scorer = scorer_for(columns(numbers, key=np.arange(3_000) % 50), key="key")
    assert scorer.score(columns([[0, 0, 1]], key=[0])).alert[0]


def test_one_keys_sentinel_is_no_step_for_the_others():
    numbers = np.random.default_rng(0).normal(size=(1_200, 3)) * [1, 1, 0]
    numbers[0, 2] = 99_999
    scorer = scorer_for(columns(numbers, key=np.arange(1_200) % 20), key="key")
    assert scorer.score(columns([[0, 0, 500]], key=[1])).alert[0]
