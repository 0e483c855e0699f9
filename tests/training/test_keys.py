import numpy as np
import pytest

import streamscore
from streamscore.model.fitting import fit
from streamscore.training import trainer
from streamscore.training.api import config_from
from streamscore.training.train import train
from tests.support.histories import EVENTS, traffic, trained


def test_each_key_is_judged_by_its_own_history_and_none_goes_unscored():
    services = ["web", "mail", "dns", "dns", "ntp", "new", None]
    events = {"service": services, "size": [5_000, 5_000, 80, 500, 500, 500, 500], "delay": [1] * 7}
    scores = streamscore.Scorer(trained(traffic())).score(events)
    assert [scores.model[row] for row in range(7)] == ["web", "mail", *["fallback"] * 5]
    assert scores.fallback.tolist() == [False, False, *[True] * 5]
    assert scores.alert.tolist() == [True, False, False, True, False, False, False]


def test_events_that_often_lack_the_key_use_the_fallback_at_their_own_scale():
    history = traffic(web=1_000, ntp=1_000).replace({"ntp": None})
    scorer = streamscore.Scorer(trained(history))
    scores = scorer.score({"service": [None, None], "size": [90_000, 500], "delay": [1, 1]})
    assert scores.fallback.all()
    assert scores.alert.tolist() == [False, True]


def test_a_history_of_rare_keys_alone_still_scores_them():
    history = traffic(web=120).assign(service=np.arange(120) // 6)
    scores = streamscore.Scorer(trained(history)).score(history)
    assert scores.fallback.all()
    assert scores.alert.mean() < 0.05


def test_keys_beyond_the_memory_for_models_share_the_fallback(monkeypatch):
    monkeypatch.setattr(trainer, "MODEL_BYTES", 1)
    scores = streamscore.Scorer(trained(traffic())).score(later := traffic(1))
    assert (scores.fallback == (later["service"] != "web")).all()
    assert scores.alert[later["service"] == "mail"].mean() < 0.01


def fitted_rows(history, **settings):
    calls = []

    def recording(rows, *how):
        calls.append(rows.numbers)
        return fit(rows, *how)

    return train(history, config_from(**settings), fit=recording), calls


def test_calibration_uses_the_rows_that_were_not_fitted_on():
    bundle, calls = fitted_rows(traffic(web=30_000), **EVENTS)
    assert len(calls[0]) == 6_000
    assert bundle.statistics.calibration_rows[bundle.names.index("web")] == 24_000


def test_nth_sampling_fits_on_every_nth_row():
    model = {"sampling": "nth", "every": 10}
    _, [rows] = fitted_rows({"x": np.arange(2_000)}, features=["x"], model=model)
    assert rows[:, 0].tolist() == list(range(0, 2_000, 10))


def test_a_key_with_settings_of_its_own_gets_its_own_model_and_a_misspelt_one_is_an_error(tmp_path):
    history = traffic().replace({"dns": "53"})
    trained(history, model={"keys": {53: {"preset": "paper", "iterations": 10}}}).save(tmp_path)
    scores = streamscore.Scorer.load(tmp_path).score({"service": [53], "size": [80], "delay": [1]})
    assert scores.model[0] == "53"
    with pytest.raises(streamscore.UserError, match="Did you mean `mail`"):
        trained(history, model={"keys": {"mial": {"networks": 1}}})
