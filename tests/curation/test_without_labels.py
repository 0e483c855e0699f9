import numpy as np
import pytest

import streamscore
from streamscore.config import parse_config
from streamscore.workflows.curated_training import train_curated

FEATURES = ["x", "y", "z"]
CONFIG = parse_config({"events": {"features": FEATURES}})
DRAWS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "lognormal": lambda random, shape: random.lognormal(0, 1.5, shape),
    "student": lambda random, shape: random.standard_t(2, shape),
}


def events(rows, seed, draw="normal"):
    return dict(zip(FEATURES, DRAWS[draw](np.random.default_rng(seed), (3, rows)), strict=True))


def test_each_row_is_judged_by_the_model_of_its_own_key():
    data = events(2_000, seed=0) | {"site": np.repeat(["low", "high"], 1_000)}
    data["x"][1_000:] += 100
    data["x"][[0, 1_000]] = 100, 0

    curation = streamscore.curate(data, key="site", features=FEATURES)

    bundle = streamscore.train(data, key="site", features=FEATURES)
    assert np.array_equal(curation.typicality, 1 - streamscore.Scorer(bundle).score(data).rank)
    assert curation.class_rank[[0, 1_000]].tolist() == [1_000, 1_000]
    assert curation.outlier[[0, 1_000]].all()
    assert 0.025 < curation.outlier.mean() < 0.075
    assert {each.name: each.selected for each in curation.summary} == {"low": 200, "high": 200}


def test_a_curated_model_has_not_learned_the_dirt_in_its_history():
    history, dirt = events(3_000, seed=0), events(100, seed=1)
    for rows in (history["x"][::30], dirt["x"]):
        rows += np.random.default_rng(2).uniform(8, 40, 100)

    def contrast(bundle):
        scorer = streamscore.Scorer(bundle)
        usual = scorer.score(events(500, seed=3)).outlier_factor
        return np.median(scorer.score(dirt).outlier_factor) / np.median(usual)

    assert contrast(train_curated(history, CONFIG)) > 2 * contrast(
        streamscore.train(history, CONFIG)
    )


@pytest.mark.parametrize("draw", DRAWS)
def test_ranks_stay_calibrated_after_curated_training(draw):
    # 20,000 calibration rows hold only 20 beyond rank 0.999, so one history is a noisy witness.
    bundles = [train_curated(events(26_000, seed, draw), CONFIG) for seed in range(4)]
    unseen = events(100_000, 9, draw)
    ranks = np.array([streamscore.Scorer(bundle).score(unseen).rank for bundle in bundles])
    for rate in (0.01, 0.001):
        assert rate / 1.5 < np.mean(ranks > 1 - rate) < rate * 1.5


def test_small_keys_do_not_flood_after_curated_training_and_a_gross_outlier_alerts():
    sizes = np.linspace(50, 499, 20).astype(int)
    config = parse_config({"events": {"features": FEATURES, "key": "site"}})

    def by_site(sizes, seed):
        sites = np.repeat(np.arange(len(sizes)), sizes)
        return {name: x + 10 * sites for name, x in events(len(sites), seed).items()} | {
            "site": sites
        }

    scorer = streamscore.Scorer(train_curated(by_site(sizes, 0), config))
    ranks = scorer.score(by_site([5_000] * 20, 1)).rank
    for rate in (0.01, 0.001):
        assert np.mean(ranks > 1 - rate) < 3 * rate
    assert scorer.score({"x": [500], "y": [0], "z": [0], "site": [0]}).alert.all()


def test_a_past_incident_is_among_the_outliers_and_its_repeat_alerts_after_curated_training():
    history, attack = events(20_000, seed=0), {"x": [900.0], "y": [-900.0], "z": [0.0]}
    for name, [value] in attack.items():
        history[name][::200] = value
    assert streamscore.curate(history, CONFIG).outlier[::200].all()
    assert streamscore.Scorer(streamscore.train(history, CONFIG, curate=True)).score(attack).alert
