import json
import math
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from streamscore import Scorer
from streamscore.alerts.making import AlertMaker, record_id
from streamscore.alerts.record import decode_alert, encode_alert
from streamscore.alerts.traffic import TrafficCounter
from streamscore.config.alerts import AlertsConfig
from streamscore.kafka.records import Record
from tests.support.generated import START, attack, generated_bundle, normal
from tests.support.records import ListedRecords, decoder_for

RECORD = Record("events", 2, 1093, 1_700_000_000_000, None, b"{}")


def encoded_alerts(events, timestamp_ms=RECORD.timestamp_ms, **settings):
    scorer = Scorer(generated_bundle(), AlertsConfig(**settings))
    decoder, records = decoder_for(scorer.bundle.events), ListedRecords(events)
    batch = decoder.decode(records)
    alerts = AlertMaker(scorer, "group", TrafficCounter()).alerts(
        batch,
        scorer.score_batch(batch),
        lambda row: replace(records.record(row), timestamp_ms=timestamp_ms),
        lambda row: decoder.event(records, row, scorer.event_fields),
    )
    return list(map(encode_alert, alerts))


def alerts_for(events, **settings):
    return [
        json.loads(alert, parse_constant=pytest.fail)
        for alert in encoded_alerts(events, **settings)
    ]


def test_an_alert_says_what_was_odd_in_the_users_units():
    event = attack(bytes_in=54_540, region=None)
    (alert,) = alerts_for([event | {"bytes_in": 60}, event])
    scores = Scorer(generated_bundle()).score([event])
    reasons, code, _ = alert.pop("reasons"), alert.pop("code"), alert.pop("id")
    assert alert == {
        "schema": 1,
        "time": "2027-01-15T08:00:00Z",
        "key": {"service": "dns"},
        "rank": scores.rank[0],
        "threshold": 0.999,
        "outlier_factor": scores.outlier_factor[0],
        "cluster": scores.cluster[0],
        "model": "dns",
        "fallback": False,
        "bundle": generated_bundle().version,
        "missing": ["region"],
        "known_group": None,
        "source": {"topic": "events", "partition": 0, "offset": 1},
        "event": event,
        "traffic": {"events": 2, "seconds": 0},
    }
    assert len(code) == 3
    assert (reasons[0]["feature"], reasons[0]["observed"]) == ("bytes_in", 54_540)
    assert 10 < reasons[0]["expected"] < 1000
    assert reasons[0]["share"] > 0.5


def test_each_alert_of_a_batch_is_the_one_that_its_event_gets_alone():
    def own_part(alert):
        return {k: v for k, v in alert.items() if k not in ("id", "source", "traffic")}

    events = [*normal(20), attack(bytes_out=None), attack(service="new"), attack(region="mars")]
    alone = [alert for event in events for alert in alerts_for([event], rank=0.5)]
    assert 3 < len(alone) < len(events)
    assert list(map(own_part, alerts_for(events, rank=0.5))) == list(map(own_part, alone))


def test_the_id_changes_with_the_group_and_the_record_but_not_its_key():
    changes = {"topic": "other", "partition": 3, "offset": 1, "timestamp_ms": 5, "value": b"[]"}
    ids = {record_id("group", replace(RECORD, **{name: to})) for name, to in changes.items()}
    assert len({*ids, record_id("group", RECORD), record_id("other", RECORD)}) == 7
    assert record_id("group", replace(RECORD, key=b"k")) == record_id("group", RECORD)


def test_an_event_without_a_time_takes_its_records():
    (alert,) = map(decode_alert, encoded_alerts([attack(ts=None)], START * 1000 + 120))
    assert alert.time == datetime(2027, 1, 15, 8, 0, 0, 120_000, UTC)


def test_features_that_are_not_listed_are_named_without_their_values():
    (alert,) = alerts_for([attack(duration_ms=900)], event_fields=("duration_ms",))
    reasons = {reason["feature"]: reason for reason in alert["reasons"]}
    assert reasons["duration_ms"]["observed"] == 900
    assert (reasons["bytes_in"]["observed"], reasons["bytes_in"]["expected"]) == (None, None)


@pytest.mark.parametrize("note", [b'"caf\xe9"', b"1e999"])
def test_odd_json_in_a_field_that_is_not_read_does_not_spoil_the_alert(note):
    event = json.dumps(attack(note=0)).encode().replace(b'"note": 0', b'"note": ' + note)
    (encoded,) = encoded_alerts([event])
    assert json.loads(encoded.decode(), parse_constant=pytest.fail)["event"]["service"] == "dns"
    assert decode_alert(encoded).model == "dns"


NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from(["inf", "-inf", "nan"])
TIMES = st.sampled_from([None, 0, -1e9, "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"])


@given(NUMBERS, NUMBERS, st.text(), TIMES, st.integers(-1, 2**63 - 1))
def test_any_scored_event_gives_strict_json_that_reads_back(big, small, text, time, timestamp_ms):
    event = attack(bytes_in=big, bytes_out=small, service=text, region=text, ts=time)
    (encoded,) = encoded_alerts([event | {"duration_ms": 1e9}], timestamp_ms, rank=0)
    json.loads(encoded.decode(), parse_constant=pytest.fail)
    alert = decode_alert(encoded)
    assert math.isfinite(alert.outlier_factor)
    assert all(r.observed is not None for r in alert.reasons if r.feature not in alert.missing)
