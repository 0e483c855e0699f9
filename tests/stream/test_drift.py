import numpy as np
import pytest

import streamscore
from benchmarks import drift as benchmark
from streamscore.config.metrics import MetricsConfig
from streamscore.events.dicts import DictReader
from streamscore.stream.drift.window import SHIFTED
from streamscore.stream.metrics.version import VersionMetrics
from tests.support.generated import generated_bundle, normal
from tests.support.requirements import public_data

HOUR = 3600


class Watched:
    """Drift as its metrics show it."""

    def __init__(self, bundle=None, window=HOUR, **settings):
        self.scorer = streamscore.Scorer(bundle or generated_bundle())
        settings = MetricsConfig(drift_window_seconds=window, **settings)
        self.metrics = VersionMetrics(self.scorer, settings)

    def add(self, events, now):
        batch = DictReader(self.scorer.bundle.events).batch(events)
        return self.metrics.add(batch, self.scorer.score_batch(batch), now)

    def read(self, name, now):
        samples = [each for family in self.metrics.families(now) for each in family.samples]
        found = [each for each in samples if each.name == f"streamscore_drift_{name}"]
        return {",".join(each.labels.values()): each.value for each in found}


def changed(events, service, change):
    return [event | change(event) if event["service"] == service else event for event in events]


def test_events_like_history_show_no_drift():
    watched = Watched()
    watched.add(normal(20_000), now=0)
    assert len(watched.read("rank_shift", 0)) == 5
    assert max(watched.read("rank_shift", 0).values()) < 0.1
    assert max(watched.read("feature_shift", 0).values()) < 0.1
    assert watched.read("fallback_shift", 0) == watched.read("shifted_models", 0) == {"": 0}


def test_a_moved_feature_is_named_with_its_key_and_fades_once_it_is_back():
    watched = Watched()
    watched.add(changed(normal(5000), "dns", lambda e: {"bytes_in": e["bytes_in"] * 9}), now=0)
    shifts = watched.read("feature_shift", 0)
    assert [name for name, shift in shifts.items() if shift > SHIFTED] == ["dns,bytes_in"]
    assert watched.read("rank_shift", 0)["dns"] > 0.7
    assert watched.read("alert_ratio", 0)["dns"] > 100
    assert watched.read("shifted_models", 0) == {"": 1}

    for hour in range(1, 4):
        watched.add(normal(5000, seed=hour), now=hour * HOUR)
    assert watched.read("shifted_models", 3 * HOUR) == {"": 0}


def test_a_sudden_change_shows_in_minutes_though_the_day_still_looks_like_history():
    watched = Watched(window=MetricsConfig().drift_window_seconds)
    usual = [each for each in normal(3000) if each["service"] == "dns"]
    for minute in range(-24 * 60, 0, 5):
        watched.add(usual * (5 if minute >= -60 else 1), now=minute * 60)
    assert max(watched.read("short_feature_shift", 0).values()) < 0.1

    moved = changed(usual, "dns", lambda event: {"bytes_in": event["bytes_in"] * 9})
    for minute in range(25):
        watched.add(moved, now=minute * 60)
        if minute == 4:
            shifts = watched.read("short_feature_shift", 240)
            assert [name for name in shifts if shifts[name] > SHIFTED] == ["dns,bytes_in"]
            assert watched.read("shifted_models", 240) == {"": 0}
    assert watched.read("shifted_models", 1500) == {"": 1}
    assert watched.read("feature_shift", 1500)["dns,bytes_in"] < SHIFTED


def test_sampling_weighs_the_start_and_the_end_of_a_busy_stream_alike():
    watched, web = Watched(), [each for each in normal(5000) if each["service"] == "web"]
    for turn in range(40):
        watched.add(web if turn < 28 else [each | {"region": "mars"} for each in web], now=0)
    assert watched.read("feature_shift", 0)["web,region"] == pytest.approx(0.3, abs=0.03)


def test_absent_fields_and_unseen_keys_show_as_shares():
    watched, events = Watched(), normal(8000)
    events[::2] = changed(events[::2], "api", lambda _: {"bytes_out": None})
    watched.add(changed(events, "dns", lambda _: {"service": "mdns"}), now=0)
    assert watched.read("absent_shift", 0)["api,bytes_out"] == pytest.approx(0.5, abs=0.06)
    assert watched.read("fallback_shift", 0)[""] == pytest.approx(0.2, abs=0.02)


def test_a_key_with_few_events_is_not_judged():
    watched = Watched()
    watched.add([event | {"bytes_in": 1e9} for event in normal(200)], now=0)
    assert watched.read("feature_shift", 0) == watched.read("fallback_shift", 0) == {}


def test_a_key_that_stops_is_silent_unless_its_partition_has_moved():
    watched = Watched()
    for minute in range(21):
        events = normal(200, seed=minute)
        kept = [each for each in events if minute <= 10 or each["service"] != "login"]
        watched.add(kept, now=minute * 60)
        assert bool(watched.read("silence_seconds", minute * 60)) == (minute >= 15)
    assert watched.read("silence_seconds", 1200) == {"login": 600}
    watched.metrics.drift.forget_arrivals()
    assert watched.read("silent_models", 1200) == {"": 0}


def test_labels_stay_few_and_the_worst_key_is_named_however_small():
    random = np.random.default_rng(0)

    def events(count, moved=None):
        return [
            {"host": f"host-{number}", "x": x + 9 * (number == moved), "y": y}
            for number in range(60)
            for x, y in random.normal(20, 1, (count, 2)).tolist()
        ]

    watched = Watched(streamscore.train(events(120), key="host", features=["x", "y"]), max_models=2)
    watched.add(events(400, moved=41), now=0)
    assert len(watched.read("rank_shift", 0)) <= 13
    assert watched.read("feature_shift", 0)["host-41,x"] > 0.7
    assert watched.read("shifted_models", 0) == {"": 1}


def test_a_field_that_history_often_lacked_does_not_vanish():
    history = normal(3000, seed=0)
    history[::3] = changed(history[::3], "web", lambda _: {"bytes_out": None})
    watched = Watched(streamscore.train(history, key="service", features=["bytes_in", "bytes_out"]))
    assert watched.add(changed(normal(500), "web", lambda _: {"bytes_out": None}), 0) == []
    without = changed(normal(500), "api", lambda _: {"bytes_out": None})
    assert watched.add(without, 0) == [("bytes_out", "api")]


def test_elec2_drifts_when_victoria_joins_and_not_when_shuffled():
    public_data("elec2.csv.gz")
    month_after = benchmark.ELEC2_MARKET_OPENS + 30 * 48
    after = [each for each in benchmark.elec2(shuffled=False) if each.row > month_after]
    assert min(each.shift for each in after) > 0.7
    assert {each.feature for each in after} <= {"vicprice", "vicdemand", "transfer"}
    assert max(each.shift for each in benchmark.elec2(shuffled=True)) < SHIFTED / 2


def test_nab_level_shifts_drift_and_shuffled_series_do_not():
    public_data("nab_real.csv.gz")
    in_order = benchmark.nab(shuffled=False, group="realAWSCloudwatch")
    drifted = {each.model for each in in_order if each.shift > SHIFTED}
    assert {"rds_cpu_utilization_cc0c53", "grok_asg_anomaly"} <= drifted
    shuffled = benchmark.nab(shuffled=True, group="realAWSCloudwatch")
    assert max(each.shift for each in shuffled) < SHIFTED
