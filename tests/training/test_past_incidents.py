import numpy as np
import pandas as pd
import pytest

import streamscore
from tests.support.histories import DAY, START, traffic, trained
from tests.support.requirements import public_data

KDD = {"key": "service", "features": ["duration", "src_bytes", "dst_bytes"]}
REPEAT = {"service": ["web"], "size": [3_000], "delay": [1.0]}


def with_group(rows):
    history = traffic(web=8_000)
    history.loc[rows, "size"] *= 6
    return history


def test_a_burst_is_set_aside_and_its_repeat_alerts_under_its_name():
    bundle = trained(with_group(range(1_000, 1_060)))
    [group] = bundle.manifest.groups
    assert list(group.ranges) == ["size"]
    assert group.share == pytest.approx(60 / 8_000, rel=0.05)
    assert group.since == pytest.approx(START + DAY / 2, abs=100)
    scores = streamscore.Scorer(bundle).score(REPEAT)
    assert (scores.alert[0], scores.known_group[0]) == (True, "web#1")
    assert streamscore.Scorer(bundle).score(traffic(1, web=20_000)).alert.mean() < 0.003


def test_two_different_bursts_are_two_groups():
    history = with_group(range(1_000, 1_060))
    history.loc[5_000:5_040, "delay"] += 50
    assert sorted(list(g.ranges) for g in trained(history).manifest.groups) == [["delay"], ["size"]]


def test_a_group_that_recurs_throughout_is_normal_but_only_a_time_can_show_that():
    history = with_group(range(0, 8_000, 100))
    assert not trained(history).manifest.groups
    assert trained(history, time=None).manifest.groups


def test_a_large_group_is_an_incident_if_it_ended_and_the_new_normal_if_it_goes_on():
    assert trained(with_group(range(3_000, 3_400))).manifest.groups
    assert not trained(with_group(range(7_600, 8_000))).manifest.groups


def test_a_range_declared_normal_overrules_the_group():
    normal = [{"key": "web", "features": {"size": [2_000, 4_000]}}]
    bundle = trained(with_group(range(1_000, 1_060)), training={"normal": normal})
    assert not bundle.manifest.groups
    assert not streamscore.Scorer(bundle).score(REPEAT).alert[0]


def test_an_excluded_span_of_one_key_is_not_learned():
    history = traffic(web=4_000, mail=4_000)
    second_day = history["time"].between(START + DAY, START + 2 * DAY, inclusive="left")
    incident = second_day & (history["service"] == "web")
    history.loc[incident, "size"] *= 6
    exclude = [{"key": "web", "since": "2024-01-02", "until": "2024-01-03T00:00:00Z"}]
    bundle = trained(history, training={"exclude": exclude})
    assert bundle.manifest.excluded_rows == incident.sum()
    assert streamscore.Scorer(bundle).score(REPEAT).alert[0]
    assert not streamscore.Scorer(trained(history)).score(REPEAT).alert[0]


@pytest.mark.parametrize(
    ("training", "complaint"),
    [
        ({"normal": [{"key": "wbe", "features": {"size": [1, 2]}}]}, "Did you mean `web`"),
        ({"normal": [{"features": {"sise": [1, 2]}}]}, "`sise`, which is not in"),
        ({"normal": [{"features": {"size": [2, 1]}}]}, "lowest, highest"),
        ({"exclude": [{"key": "wbe", "since": 1, "until": 2}]}, "Did you mean `web`"),
        ({"exclude": [{"since": "2024-02-01", "until": "2024-01-01"}]}, "must come before"),
        ({"exclude": [{"since": "soon", "until": "2024-01-01"}]}, "soon"),
    ],
)
def test_a_setting_that_would_do_nothing_is_an_error(training, complaint):
    with pytest.raises(streamscore.UserError, match=complaint):
        trained(traffic(), training=training)


@pytest.fixture(scope="module")
def http():
    return pd.read_csv(public_data("kdd99_http.csv.gz"))


@pytest.mark.parametrize(
    ("shuffled", "least_caught", "most_false"), [(True, 0.95, 0.005), (False, 0.99, 0.006)]
)
def test_kdd_http_attacks_alert_after_training_on_half(http, shuffled, least_caught, most_false):
    events = http.sample(frac=1, random_state=0) if shuffled else http
    history, later = events[: len(events) // 2], events[len(events) // 2 :]
    alert = streamscore.Scorer(streamscore.train(history, **KDD)).score(later).alert
    attack = later["label"].to_numpy(np.bool_)
    assert alert[attack].mean() >= least_caught
    assert alert[~attack].mean() <= most_false


def test_the_many_lumps_of_monthly_figures_are_not_incidents():
    calls = pd.read_csv(public_data("bank_marketing.csv.gz"))
    features = calls.select_dtypes("number").columns.drop("label")
    for history in (calls, calls[calls["label"] == 0]):
        assert not streamscore.train(history, features=features).manifest.groups


def test_the_real_values_beside_a_stand_in_for_never_are_not_an_incident():
    history = traffic(web=8_000)
    history["delay"] = 999.0
    history.loc[1_000:1_150, "delay"] = np.arange(151) % 20
    assert not trained(history).manifest.groups


@pytest.mark.parametrize("shuffle", [None, 1, 2])
def test_the_large_mails_of_kdd_smtp_are_not_an_incident(shuffle):
    smtp = pd.read_csv(public_data("kdd99_smtp.csv.gz"))
    history = smtp[: len(smtp) // 2]
    if shuffle:
        history = history.sample(frac=1, random_state=shuffle)
    assert not streamscore.train(history, **KDD).manifest.groups


def test_without_a_time_the_order_of_unshuffled_rows_shows_that_a_group_recurs():
    random = np.random.default_rng(0)
    busy = np.arange(8_000) // 200 % 2
    history = pd.DataFrame(
        random.normal(size=(8_000, 2)) * (0.2 + busy[:, None]), columns=["a", "b"]
    )
    history.loc[::150, "a"] = random.normal(8, 0.1, 54)
    assert not streamscore.train(history, features=["a", "b"]).manifest.groups
    shuffled = history.sample(frac=1, random_state=0)
    assert streamscore.train(shuffled, features=["a", "b"]).manifest.groups
