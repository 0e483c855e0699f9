import numpy as np
import pytest

from tests.model.helpers import Fitted, correlated

ROWS = 12000
generator = np.random.default_rng(0)
driver = generator.normal(size=(ROWS, 1))
SHAPES = {
    "tightly correlated": correlated(ROWS, noise=0.01),
    "wide": correlated(ROWS, features=20),
    "independent": generator.normal(size=(ROWS, 3)),
    "long-tailed": 100 * np.exp(1.5 * correlated(ROWS)),
    "curved": driver ** [1, 2, 3] + 0.02 * generator.normal(size=(ROWS, 3)),
    "clustered": 10 * generator.normal(size=(5, 4))[np.arange(ROWS) % 5] + correlated(ROWS, 4) / 9,
    "flags": (driver > [1, 1, 0]).astype(float),
    "constant": np.ones((ROWS, 3)),
}


def without(numbers, features):
    numbers = numbers.copy()
    numbers[:, features] = np.nan
    return numbers


@pytest.mark.parametrize("shape", SHAPES)
def test_vanished_fields_cause_no_flood_and_hide_no_gross_outlier(shape):
    history, later = SHAPES[shape][:3000], SHAPES[shape][3000:]
    fitted = Fitted(history)
    threshold = fitted.threshold(later)
    for vanished in ([0], [1], [2], [0, 2], slice(1, None)):
        assert np.mean(fitted.factors(without(later, vanished)) > threshold) < 0.002
    gross = without(later[:200], [0])
    gross[:, 1] = later[:, 1].max() + 10 * np.ptp(later[:, 1]) + 1
    assert np.all(fitted.factors(gross) > threshold)


@pytest.mark.parametrize("absent_share", [0.5, 0.95])
def test_an_often_absent_field_is_normal_either_way_and_still_checked(absent_share):
    numbers = correlated(ROWS)
    absent = np.random.default_rng(1).random(ROWS) < absent_share
    numbers[absent, 1] = np.nan
    fitted = Fitted(numbers[:4000])
    threshold = fitted.threshold(numbers[4000:])
    alerts = fitted.factors(numbers[4000:]) > threshold
    assert alerts[absent[4000:]].mean() < 0.003
    assert alerts[~absent[4000:]].mean() < 0.01
    assert fitted.factors([[1, -4, 1]]) > threshold


def test_an_absent_field_takes_no_blame_but_has_an_expected_value():
    explanation = Fitted(correlated(3000)).explain([[1, np.nan, 1]])
    assert explanation.shares[0, 1] == 0
    assert explanation.numbers[0, 1] == pytest.approx(1, abs=0.4)


def test_a_field_that_the_history_never_had_is_ignored():
    fitted = Fitted(without(correlated(500), [1]))
    assert fitted.factors([[1, 1e9, 1]]) == fitted.factors([[1, np.nan, 1]])
    assert np.isnan(fitted.explain([[1, 1e9, 1]]).numbers[0, 1])
