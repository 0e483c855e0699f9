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


@pytest.mark.parametrize(
    "runs",
    [
        [range(500, 508), range(3_200, 3_246), range(5_900, 5_946)],
        [range(0, 8_000, 140), range(3_500, 3_800)],
        [range(start, start + 4) for start in range(4_300, 8_000, 270)],
    ],
    ids=["uneven weekly runs", "one overrun", "a daily job that began halfway"],
)
def test_a_job_is_normal(runs):
    assert not trained(with_group(np.unique(np.concatenate(runs)))).manifest.groups


@pytest.mark.parametrize(
    "rows", [np.r_[2_600:2_730, 6_000:6_060], np.r_[7_400:7_650], np.r_[2_000:4_600:60]]
)
def test_an_incident_that_struck_twice_or_lately_or_slowly_is_set_aside(rows):
    assert streamscore.Scorer(trained(with_group(rows))).score(REPEAT).known_group[0] == "web#1"


def test_a_normal_group_that_scores_higher_does_not_hide_an_incident():
    history = with_group(range(3_000, 3_060))
    history.loc[::100, "size"] = 20_000
    assert streamscore.Scorer(trained(history)).score(REPEAT).alert[0]


def test_a_group_that_comes_often_over_most_of_the_history_is_normal():
    assert not trained(with_group(range(2_800, 7_600, 80))).manifest.groups


@pytest.mark.parametrize("errors", [1, np.arange(1, 61)], ids=["a flag", "a wide count"])
def test_a_burst_of_any_shape_is_an_incident_but_the_same_rows_scattered_are_not(errors):
    def with_errors(rows):
        history = traffic(web=8_000).assign(errors=0)
        history.loc[rows, "errors"] = errors
        return history

    features = ["size", "delay", "errors"]
    burst = with_errors(range(3_000, 3_180, 3))
    scorer = streamscore.Scorer(trained(burst, features=features))
    assert (scorer.score(burst).alert == (burst["errors"] > 0)).mean() > 0.997
    assert scorer.score(burst[burst["errors"] > 0]).known_group[0] == "web#1"
    scattered = with_errors(range(0, 7_800, 130))
    assert not trained(scattered, features=features).manifest.groups
    assert not trained(burst, features=features, time=None).manifest.groups


def test_a_burst_of_low_values_is_an_incident():
    history = traffic(web=8_000)
    history.loc[3_000:3_060, "size"] = np.linspace(-2_000, 0, 61)
    [group] = trained(history).manifest.groups
    assert group.ranges["size"][0] <= -2_000 < 0 <= group.ranges["size"][1] < 300


@pytest.mark.parametrize("seed", range(5))
def test_the_peaks_of_a_wandering_series_and_the_top_of_a_trend_are_not_incidents(seed):
    history = traffic(seed, web=8_000)
    wander = history["size"].ewm(span=40, adjust=False).mean()
    history = history.assign(size=wander, delay=history["delay"] + np.arange(8_000))[200:]
    assert not trained(history).manifest.groups


def test_a_burst_around_a_recurring_group_never_makes_that_group_alert():
    history = traffic(web=8_000)
    sizes = np.geomspace([2_000, 30_000], [3_000, 900_000], 250).ravel()
    history.loc[3_000:3_499, "size"] = sizes
    history.loc[::400, "size"] = 9_000
    scorer = streamscore.Scorer(trained(history))
    assert scorer.score(history.loc[[400]]).known_group[0] is None


def test_a_group_that_only_breaks_a_correlation_is_set_aside():
    random = np.random.default_rng(0)
    numbers = random.normal(size=(20_000, 1)) + 0.1 * random.normal(size=(20_000, 2))
    numbers[::200] = random.normal([2, -2], 0.1, (100, 2))
    history = pd.DataFrame(numbers, columns=["a", "b"])
    scorer = streamscore.Scorer(streamscore.train(history, features=["a", "b"]))
    assert scorer.score({"a": [2, 2], "b": [-2, 2]}).alert.tolist() == [True, False]


def test_the_anomalies_of_shuttle_alert_after_a_history_that_held_some():
    with np.load(public_data("adbench/32_shuttle.npz")) as arrays:
        events = pd.DataFrame(arrays["X"]).add_prefix("x")
        normal, anomalous = (events[arrays["y"] == label] for label in (0, 1))
    history = pd.concat([normal[::2], anomalous[:300:2]]).sample(frac=1, random_state=0)
    scorer = streamscore.Scorer(streamscore.train(history, features=events.columns))
    assert scorer.score(anomalous[300:]).alert.mean() > 0.9
    assert scorer.score(normal[1::2]).alert.mean() < 0.002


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
    assert not trained(history, time=None).manifest.groups
    assert trained(history).manifest.groups, "unless they all came at once"


@pytest.mark.parametrize("shuffle", [None, 1, 2])
def test_the_large_mails_of_kdd_smtp_are_not_an_incident(shuffle):
    smtp = pd.read_csv(public_data("kdd99_smtp.csv.gz"))
    history = smtp[: len(smtp) // 2]
    if shuffle:
        history = history.sample(frac=1, random_state=shuffle)
    assert not streamscore.train(history, **KDD).manifest.groups


def test_normal_kdd_traffic_with_a_time_alerts_on_under_half_a_percent():
    events = pd.read_csv(public_data("kdd99_10pct.csv.gz")).query("label == 0")
    events = events[events["service"].isin(events["service"].value_counts().index[:6])]
    events = events.assign(time=START + np.arange(len(events)))
    scorer = streamscore.Scorer(streamscore.train(events[::2], **KDD, time="time"))
    assert scorer.score(events[1::2]).alert.mean() < 0.005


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
