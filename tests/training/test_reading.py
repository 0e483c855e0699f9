import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import streamscore
from streamscore.training import reservoir
from tests.support.histories import traffic, trained


def sampled(keys, cuts):
    """Each key's sampled rows, when the rows come in chunks that end at `cuts`."""
    sample = reservoir.Reservoir(features=1, categoricals=0, seed=0)
    for rows in np.split(np.arange(len(keys)), cuts):
        sample.offer(keys[rows], rows[:, None], np.empty((len(rows), 0)), rows)
    kept = sample.kept()
    return [kept.numbers[places, 0].tolist() for places in kept.places]


@given(st.lists(st.integers(0, 3_000), max_size=8).map(sorted), st.integers(1, 30))
def test_the_sample_fits_in_memory_is_fair_and_ignores_chunking(cuts, key_count):
    keys = (np.random.default_rng(0).zipf(1.5, 3_000) - 1).astype(np.int32) % key_count
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reservoir, "MEMORY_BYTES", 24 * 400)
        whole = sampled(keys, [])
        assert sampled(keys, cuts) == whole
    sizes = np.array(list(map(len, whole)))
    assert 400 - key_count < sizes.sum() <= 400
    assert (sizes == np.minimum(np.bincount(keys), sizes.max())).all()
    assert all((keys[np.array(rows, int)] == key).all() for key, rows in enumerate(whole))


def test_the_sample_of_a_long_stream_covers_all_of_it():
    [rows] = sampled(np.zeros(1_000_000, np.int32), range(0, 1_000_000, 70_000))
    assert len(rows) == reservoir.ROWS_PER_KEY
    assert np.histogram(rows[:6_000], 4, (0, 1e6))[0] == pytest.approx([1_500] * 4, rel=0.1)


def test_every_source_gives_the_same_models_and_another_seed_does_not(tmp_path):
    history = traffic()
    history.to_csv(tmp_path / "all.csv", index=False)
    history[:1_234].to_parquet(tmp_path / "1.parquet")
    history[1_234:].to_parquet(tmp_path / "2.parquet")
    first, *others = (
        trained(source, categorical=["method"])
        for source in (history, tmp_path / "all.csv", tmp_path / "*.parquet")
    )
    for other in others:
        assert np.array_equal(first.models.words, other.models.words)
        assert np.array_equal(first.routes.curves, other.routes.curves)
    reseeded = trained(history, categorical=["method"], seed=1)
    assert not np.array_equal(first.models.words, reseeded.models.words)


def test_an_unreadable_row_stops_training_with_its_place_unless_allowed(tmp_path):
    history = traffic(web=300).astype({"size": object})
    history.loc[41, "size"] = "large"
    history.to_csv(tmp_path / "history.csv", index=False)
    with pytest.raises(streamscore.UserError, match=r"history\.csv, .*4[23].*`size`.*large"):
        trained(tmp_path / "history.csv")
    manifest = trained(tmp_path / "history.csv", allow_refused=True).manifest
    assert (manifest.rows, manifest.refused_rows) == (299, 1)


@pytest.mark.parametrize("field", ["delay", "method", "service", "time"])
def test_a_field_that_is_never_present_is_an_error(field):
    with pytest.raises(streamscore.UserError, match=f"`{field}`"):
        trained(traffic(web=100).assign(**{field: None}), categorical=["method"])


@pytest.mark.parametrize("rows", [1_000, 120_000])
def test_a_unique_id_as_the_key_gets_advice(rows):
    with pytest.raises(streamscore.UserError, match=r"(?s)`id`.*unique id.*events\.key"):
        streamscore.train({"id": np.arange(rows), "x": np.ones(rows)}, key="id", features=["x"])


def test_a_unique_id_as_a_category_is_refused_at_the_limit():
    with pytest.raises(streamscore.UserError, match="limit of 500,000"):
        streamscore.train({"id": np.arange(510_000)}, categorical=["id"])


@pytest.mark.parametrize("rows", [0, 9])
def test_too_few_rows_are_an_error(rows):
    with pytest.raises(streamscore.UserError, match="rows"):
        streamscore.train(pd.DataFrame({"x": np.arange(rows)}), features=["x"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("extreme", [1e308, -1e308, 5e-324, np.nan])
def test_extreme_values_in_the_history_leave_a_bundle_that_loads_and_scores(extreme, tmp_path):
    history = traffic()
    history.loc[history.index % 100 == 0, "size"] = extreme
    history.loc[history["service"].eq("dns").idxmax(), "size"] = extreme
    trained(history, time=None).save(tmp_path)
    scores = streamscore.Scorer.load(tmp_path).score(history)
    assert np.isfinite([scores.outlier_factor, scores.rank]).all()
    assert scores.alert[history.index % 100 != 0].mean() < 0.01
