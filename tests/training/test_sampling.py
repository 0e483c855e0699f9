import numpy as np

import streamscore


def test_a_history_generated_from_the_training_seed_is_still_sampled_evenly():
    random = np.random.default_rng(0)
    large = random.random(30_000) < 0.3
    history = {"size": random.normal(np.where(large, 1000, 100), 10), "age": random.random(30_000)}
    scorer = streamscore.Scorer(streamscore.train(history, features=["size", "age"], seed=0))
    factors = scorer.score(history).outlier_factor
    assert 0.1 < np.median(factors[large]) / np.median(factors[~large]) < 10
