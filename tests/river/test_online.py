import pickle
from datetime import datetime
from itertools import chain

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamscore.errors import UserError
from streamscore.river import ReplicatorDetector
from tests.river.traffic import alert_share, events, run

USUAL, ODD = {"sent": 100.0, "received": 200.0}, {"sent": 90.0, "received": 280.0}


def trained(count=2000, **options):
    detector = ReplicatorDetector(**options)
    run(detector, events(count))
    return detector


def test_a_few_hundred_events_give_useful_ranks():
    detector = trained(200)
    usual = detector.score_many(events(200, seed=1))
    assert detector.score_one(ODD) > max(0.99, *usual)
    assert np.mean(usual) == pytest.approx(0.5, abs=0.15)


def test_steady_traffic_alerts_near_the_expected_rate_however_long_it_runs():
    ranks = run(ReplicatorDetector(window=3000), events(60_000))
    assert 0.0003 < alert_share(ranks[30_000:]) < 0.0025
    assert np.mean(ranks) == pytest.approx(0.5, abs=0.03)


def test_gradual_drift_is_followed():
    detector = trained(6000)
    ranks = run(detector, events(20_000, seed=1, shift=np.linspace(0, 100, 20_000)))
    assert alert_share(ranks) < 0.01
    assert detector.score_one({"sent": 195, "received": 390}) < 0.99 < detector.score_one(USUAL)


@pytest.mark.parametrize("one_in", [1, 10, 50])
def test_a_sustained_shift_keeps_alerting(one_in, caplog):
    detector, stream = trained(2097), events(8000, seed=1)
    stream[::one_in] = events(8000 // one_in, seed=2, shift=100)
    assert alert_share(run(detector, stream)[::one_in]) > 0.99
    assert detector.shifts["all"] > 7000
    assert "not being learned" in caplog.text


def test_a_shift_that_ends_leaves_no_trace():
    detector = trained()
    run(detector, events(1000, seed=1, shift=100) + events(4000, seed=2))
    assert detector.shifts == {}
    assert alert_share(run(detector, events(100, seed=3, shift=100))) == 1


def test_a_shift_that_outlasts_the_patience_is_logged_and_learned(caplog):
    ranks = run(trained(accept_shift_after=1000), events(3000, seed=1, shift=100))
    assert alert_share(ranks[:900]) == 1
    assert alert_share(ranks[1200:]) < 0.01
    assert "as normal" in caplog.text


def test_a_shift_that_keeps_coming_back_is_learned_in_the_end():
    detector = trained(accept_shift_after=4000)
    laps = [events(1500, lap, shift=100) + events(1500, lap) for lap in range(1, 5)]
    shares = [alert_share(run(detector, lap)[:1500]) for lap in laps]
    assert shares[0] == 1
    assert shares[-1] < 0.01


def test_a_burst_within_a_thin_shift_is_not_learned_along_with_it():
    detector, stream = trained(accept_shift_after=3000), events(4000, seed=1)
    stream[::20] = events(200, seed=2, shift=100)
    stream[2000:2500] = events(500, seed=3, shift=1000)
    run(detector, stream)
    assert alert_share(detector.score_many(events(100, seed=4, shift=100))) < 0.1
    assert alert_share(detector.score_many(events(100, seed=4, shift=1000))) == 1


def test_a_shift_is_learned_when_the_user_accepts_it():
    detector = trained(accept_shift_after=None)
    assert alert_share(run(detector, events(12_000, seed=1, shift=100))) > 0.99
    with pytest.raises(UserError, match="No key is named 'al'"):
        detector.accept_shift("al")
    detector.accept_shift()
    assert alert_share(run(detector, events(500, seed=2, shift=100))) < 0.01


def test_each_key_is_judged_by_its_own_events_and_a_new_key_by_the_pool():
    detector = ReplicatorDetector(key="service")
    both = zip(events(400, service="a"), events(400, 1, 500, service="b"), strict=True)
    run(detector, chain.from_iterable(both))
    assert detector.score_one(USUAL | {"service": "a"}) < 0.9
    assert detector.score_one(USUAL | {"service": "b"}) > 0.999
    fallbacks = [
        detector.explain_one(USUAL | {"service": key}).fallback for key in ("a", "c", None)
    ]
    assert fallbacks == [False, True, True]


def test_memory_stays_bounded_under_endless_keys_and_values():
    detector, sizes = ReplicatorDetector(key="id", window=500, max_keys=3, networks=1), []
    for lap in range(80):  # Short laps, to catch the buffers at their fullest.
        stream = enumerate(events(100, seed=lap), 100 * lap + 10_000)
        run(detector, (event | {"id": count, "text": f"x{count}"} for count, event in stream))
        sizes.append(len(pickle.dumps(detector)))
    assert max(sizes) < 1.1 * max(sizes[:20])


def test_nested_numbers_and_texts_are_inferred_and_named_in_reasons():
    detector = ReplicatorDetector(categorical=["port"])
    usual = {"http": {"method": "GET"}, "port": 80, 7: "1.5", "at": datetime(2024, 1, 1), "x": [1]}
    run(detector, (event | usual for event in events(1000)))
    for change, reason in [
        ({"http": {"method": "PUT"}}, ("http.method", "PUT", "GET")),
        ({"port": 81}, ("port", "81", "80")),
        ({7: "2.5"}, ("7", 2.5, pytest.approx(1.5))),
    ]:
        first = detector.explain_one(USUAL | usual | change).reasons[0]
        assert (first.feature, first.observed, first.expected) == reason


def test_a_field_that_appears_later_is_ignored_and_then_learned():
    detector = trained(300)
    stream = [event | {"retries": count % 3} for count, event in enumerate(events(1500, seed=1))]
    assert alert_share(run(detector, stream)) < 0.01
    assert detector.explain_one(USUAL | {"retries": 50}).reasons[0].feature == "retries"
    assert detector.explain_one(USUAL).missing == ("retries",)


def test_a_timestamp_or_serial_number_is_not_taken_for_a_feature():
    detector = ReplicatorDetector()
    stream = [event | {"at": 1.7e9 + row // 3, "id": row} for row, event in enumerate(events(2000))]
    assert np.mean(run(detector, stream)[300:]) == pytest.approx(0.5, abs=0.06)
    assert detector.score_one(USUAL | {"at": 2e9, "id": 1e6}) == detector.score_one(USUAL)


@pytest.mark.parametrize(
    "text", [lambda row: f"2024-01-0{1 + row // 1500}", lambda row: f"session {row // 20}"]
)
def test_a_text_that_keeps_moving_on_is_not_taken_for_a_category(text):
    detector = ReplicatorDetector()
    stream = [event | {"text": text(row)} for row, event in enumerate(events(2000))]
    assert alert_share(run(detector, stream)[300:]) < 0.01
    assert {reason.feature for reason in detector.explain_one(stream[-1]).reasons} == set(USUAL)


def test_named_features_are_the_only_ones_read():
    detector = trained(200, features=["sent"])
    assert detector.score_one(USUAL) == detector.score_one(USUAL | {"received": 1e9})


values = st.none() | st.floats() | st.integers() | st.booleans() | st.text(max_size=3)
names = st.sampled_from(["a", "b", "key", "a.b", "length(a)", "", 1])
ragged = st.dictionaries(
    names, values | st.lists(values, max_size=2) | st.dictionaries(names, values)
)


@settings(max_examples=25)
@given(st.lists(ragged, min_size=15, max_size=30))
def test_any_events_get_a_rank_from_zero_to_one(stream):
    detector = ReplicatorDetector(key="key", networks=1)
    assert all(0 <= rank <= 1 for rank in run(detector, stream))
    for event in stream[-3:]:
        verdict = detector.explain_one(event)
        assert detector.score_one(event) == (verdict.rank if verdict else 0)
