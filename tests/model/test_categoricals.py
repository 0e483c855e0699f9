import numpy as np
import pytest

from streamscore.model.rows import ABSENT, UNSEEN
from tests.model.helpers import Fitted

GET, POST, DELETE = 0, 1, 2
SIZE, LATENCY, METHOD, COUNTRY, CURRENCY = range(5)


def requests(rows, seed):
    """A POST is large, a DELETE is rare, and each country pays in its own currency."""
    generator = np.random.default_rng(seed)
    method = generator.choice(3, rows, p=[0.7, 0.297, 0.003])
    country = generator.integers(6, size=rows)
    size = generator.normal(np.where(method == POST, 900, 100), 20)
    return np.c_[size, generator.normal(50, 5, rows)], np.c_[method, country, country + 10]


@pytest.fixture(scope="module")
def fitted():
    return Fitted(*requests(6000, 0))


@pytest.fixture(scope="module")
def threshold(fitted):
    return fitted.threshold(*requests(10000, 1))


def test_the_rarer_a_value_the_higher_the_factor(fitted):
    usual, rare, unseen = fitted.factors(
        [[100, 50]] * 3, [[m, 0, 10] for m in (GET, DELETE, UNSEEN)]
    )
    assert 2 * usual < rare < unseen / 2


@pytest.mark.parametrize(
    ("numbers", "categories", "culprits"),
    [
        ([100, 50], [UNSEEN, 0, 10], {METHOD}),
        ([100, 50], [GET, 77, 10], {COUNTRY}),
        ([100, 50], [GET, 0, 13], {COUNTRY, CURRENCY}),
        ([900, 50], [GET, 0, 10], {SIZE, METHOD}),
        ([100, 500], [GET, 0, 10], {LATENCY}),
    ],
    ids=["unseen", "seen only by other keys", "unseen pair", "odd beside a number", "numeric"],
)
def test_what_was_never_seen_alerts_and_is_named(fitted, threshold, numbers, categories, culprits):
    assert fitted.factors([numbers], [categories]) > threshold
    shares = fitted.explain([numbers], [categories]).shares[0]
    assert set(np.flatnonzero(shares > 0.25)) == culprits


def test_the_expected_value_depends_on_the_rest_of_the_event(fitted):
    expected = fitted.explain([[900, 50]], [[GET, 2, 13]]).categories
    assert expected.tolist() == [[POST, 3, 12]]


@pytest.mark.parametrize("feature", range(5))
def test_a_vanished_field_causes_no_flood(fitted, threshold, feature):
    numbers, categories = requests(10000, 1)
    if feature < METHOD:
        numbers[:, feature] = np.nan
    else:
        categories[:, feature - METHOD] = ABSENT
    assert np.mean(fitted.factors(numbers, categories) > threshold) < 0.002
    assert not fitted.explain(numbers, categories).shares[:, feature].any()


def test_categoricals_need_no_numbers():
    fitted = Fitted(categories=requests(3000, 0)[1])
    assert fitted.factors(categories=[[GET, 0, 13]]) > fitted.threshold(None, requests(3000, 1)[1])


def test_a_field_that_is_always_new_is_no_surprise_and_takes_bounded_room():
    numbers = requests(30000, 0)[0]
    plain, fitted = Fitted(numbers), Fitted(numbers, np.arange(30000)[:, None])
    assert fitted.factors([[100, 50]], [[UNSEEN]]) == pytest.approx(plain.factors([[100, 50]]))
    assert fitted.model.words.nbytes - plain.model.words.nbytes < 200_000


def test_one_of_hundreds_of_users_in_the_wrong_country_raises_the_factor():
    users = np.arange(6000) % 200
    fitted = Fitted(categories=np.c_[users, users % 7])
    at_home = fitted.factors(categories=np.c_[users, users % 7])
    assert fitted.factors(categories=np.c_[users, (users + 1) % 7]).min() > 5 * at_home.max()
