import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamscore.model.calibration import fit_curve, ranks_on

factors = st.floats(0, 1e30) | st.sampled_from([0.5, 1.0, 2.0])


@given(st.lists(factors, min_size=5, max_size=300), st.lists(factors, min_size=2, max_size=50))
def test_any_history_gives_ranks_in_0_to_1_that_never_fall(history, scored):
    ranks = ranks_on(fit_curve(np.array(history)), np.sort(scored))
    assert ((ranks >= 0) & (ranks <= 1)).all()
    assert (np.diff(ranks) >= 0).all()


@given(st.lists(factors, min_size=5, max_size=300), st.sampled_from([0.5, 0.9, 0.99]))
def test_ties_never_put_more_of_the_history_above_a_rank_than_it_allows(history, rank):
    history = np.array(history)
    above = ranks_on(fit_curve(history), history) > rank
    assert above.mean() <= (1 - rank) * 1.15 + 1 / len(history)


def test_rank_is_the_share_of_the_history_that_scored_lower():
    history = np.random.default_rng(0).lognormal(size=50_000)
    shares = np.array([0.1, 0.5, 0.9, 0.99, 0.999])
    ranks = ranks_on(fit_curve(history), np.quantile(history, shares))
    assert 1 - ranks == pytest.approx(1 - shares, rel=0.05)


def test_a_constant_history_ranks_its_value_low_despite_rounding_and_a_larger_one_high():
    same, rounded, larger = ranks_on(fit_curve(np.full(500, 3.0)), np.array([3, 3.000003, 6]))
    assert max(same, rounded) < 0.01
    assert larger > 0.999


def test_rank_keeps_rising_far_beyond_the_history():
    curve = fit_curve(np.random.default_rng(0).chisquare(3, 10_000))
    ranks = ranks_on(curve, 10.0 ** np.arange(2, 30, 3))
    assert (np.diff(ranks) > 0).all()
    assert ranks[-1] < 1


@pytest.mark.parametrize("rows", [300, 2_000])
@pytest.mark.parametrize("law", ["chisquare", "pareto", "lognormal"])
def test_rates_pooled_over_many_histories_are_within_half_of_the_target(law, rows):
    draw = getattr(np.random.default_rng(0), law)
    curves = [fit_curve(draw(3, size=rows)) for _ in range(400)]
    ranks = np.concatenate([ranks_on(curve, draw(3, size=5_000)) for curve in curves])
    for rank in (0.99, 0.999):
        assert 1 / 1.5 < np.mean(ranks > rank) / (1 - rank) < 1.5


def test_few_histories_of_20_000_rows_miss_the_default_rate_by_more_than_half():
    random, chances = np.random.default_rng(0), np.geomspace(0.0001, 0.01, 500)
    rates = []
    for _ in range(1_000):
        ranks = ranks_on(fit_curve(random.exponential(size=20_000)), -np.log(chances))
        rates.append(chances[ranks > 0.999].max())
    # Unsmoothed, the twentieth highest score misses in 7% of histories.
    assert np.mean(np.abs(np.log(np.array(rates) / 0.001)) > np.log(1.5)) < 0.05
