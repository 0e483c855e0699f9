import pickle

import pandas as pd
import polars as pl
import pytest
from river import anomaly, checks, compose, datasets, evaluate, metrics, preprocessing

from streamscore.errors import UserError
from streamscore.river import ReplicatorDetector
from tests.river.traffic import events, run

ODD = {"sent": 100.0, "received": 900.0}


@pytest.mark.parametrize("settings", [{"networks": 1}, pytest.param({}, marks=pytest.mark.slow)])
def test_rivers_own_checks_pass(monkeypatch, settings):
    monkeypatch.setattr(datasets, "CreditCard", datasets.Shuttle)  # CreditCard is a download.
    checks.check_estimator(ReplicatorDetector(**settings))


def test_progressive_validation_finds_the_shuttles_anomalies():
    stream = datasets.Shuttle().take(3000)
    assert (
        evaluate.progressive_val_score(stream, ReplicatorDetector(), metrics.ROCAUC()).get() > 0.95
    )


@pytest.mark.parametrize(
    "wrap",
    [
        lambda detector: anomaly.QuantileFilter(detector, q=0.99),
        lambda detector: anomaly.ThresholdFilter(detector, threshold=0.99),
        lambda detector: anomaly.ThresholdFilter(preprocessing.StandardScaler() | detector, 0.99),
        lambda detector: anomaly.QuantileFilter(compose.Discard("id") | detector, q=0.99),
    ],
)
def test_filters_and_pipelines_flag_an_outlier_and_pass_a_usual_event(wrap):
    model = wrap(ReplicatorDetector())
    run(model, events(600))
    assert model.classify(model.score_one(ODD))
    assert not model.classify(model.score_one({"sent": 100.0, "received": 200.0}))


def test_a_pickled_detector_carries_on_as_the_original_and_a_clone_starts_afresh():
    detector = ReplicatorDetector(key="service")
    run(detector, events(150, service="a", method="GET"))
    restored, later = pickle.loads(pickle.dumps(detector)), events(200, seed=1, service="a")
    assert run(restored, later).tolist() == run(detector, later).tolist()
    assert detector.clone().score_one(ODD) == 0


def test_a_pickle_from_a_newer_format_is_refused():
    state = ReplicatorDetector().__getstate__() | {"_format": 99}
    with pytest.raises(UserError, match="Upgrade"):
        ReplicatorDetector().__setstate__(state)


def test_scoring_changes_no_state():
    detector = ReplicatorDetector(key="service")
    run(detector, events(100, service="a"))
    before = pickle.dumps(detector)
    for event in (ODD | {"service": "new", "extra": 1}, {}):
        detector.score_one(event)
        detector.explain_one(event)
    assert pickle.dumps(detector) == before


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_give_what_their_rows_give(frame):
    history, later = events(100, method="GET"), [*events(9, seed=1, method="PUT"), {"sent": 1.0}]
    by_row, by_frame = ReplicatorDetector(), ReplicatorDetector()
    run(by_row, history)
    by_frame.learn_many(frame(history))
    assert by_frame.score_many(frame(later)).tolist() == list(map(by_row.score_one, later))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"window": 5}, "window"),
        ({"window": 1e3}, "whole number"),
        ({"threshold": 99.9}, "rank"),
        ({"networks": 0}, "networks"),
        ({"accept_shift_after": 0}, "None for never"),
        ({"bundle": "models", "key": "service"}, "its own key"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(settings, message):
    with pytest.raises(UserError, match=message):
        ReplicatorDetector(**settings)
