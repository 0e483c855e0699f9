import json

from tests.support.generated import attack, normal
from tests.support.service import serving

POISON = [
    (b"\xff\xfe not text", "malformed"),
    (b"", "malformed"),
    (b"[1, 2]", "malformed"),
    (b'{"a":' * 5000 + b"1" + b"}" * 5000, "over_limit"),
    (b'{"service": "dns", "bytes_in": "many"}', "bad_value"),
    (b'{"service": "dns"}', "no_features"),
]


def labels(message):
    own = [(name, value) for name, value in message.headers() if name.startswith("streamscore.")]
    return {name.removeprefix("streamscore."): value.decode() for name, value in own}


def test_poison_is_dead_lettered_unchanged_and_its_neighbours_are_scored(
    broker, models, kafka, send, alerts, dead_letters
):
    values = [each for value, _ in POISON for each in (value, attack())]
    send([*values, None], partition=0, key=b"\x00\xff", headers=[("trace", b"\xfe"), ("no", None)])
    with serving(models, kafka):
        broker.wait_until_consumed(kafka["group"], kafka["topics"]["events"])

    letters = dead_letters()
    assert [(letter.value(), labels(letter)["cause"]) for letter in letters] == POISON
    assert [labels(letter)["offset"] for letter in letters] == ["0", "2", "4", "6", "8", "10"]
    assert {letter.key() for letter in letters} == {b"\x00\xff"}
    assert letters[0].headers()[:2] == [("trace", b"\xfe"), ("no", None)]
    assert labels(letters[4])["field"] == "bytes_in"
    assert "'many'" in labels(letters[4])["message"]
    assert len(alerts()) == len(POISON)


def test_events_too_large_to_copy_get_a_shorter_alert_or_dead_letter(
    broker, models, kafka, send, alerts, dead_letters
):
    for kind in ("alerts", "dead_letters"):
        kafka["topics"][kind] = broker.create_topic(kind, 1, {"max.message.bytes": "20000"})
    huge = "x" * 100_000
    send([attack(note=huge), attack(service=huge, bytes_in=1e15), attack(), huge.encode()])
    with serving(models, kafka) as service:
        service.wait_for("shortened_messages_total", 3)

    assert sorted(alert["event"] is None for alert in alerts()) == [False, True, True]
    assert all(alert["reasons"][0]["feature"] == "bytes_in" for alert in alerts())
    (letter,) = dead_letters()
    assert labels(letter)["truncated"] == "100000"
    assert letter.value() and huge.encode().startswith(letter.value())


def test_fields_that_are_not_listed_reach_no_alert_dead_letter_log_or_metric(
    models, kafka, send, alerts, dead_letters, caplog
):
    events = [attack(id=1, user="SECRET", region="SECRET"), attack(bytes_in="SECRET"), b"SECRET"]
    send(events, key=b"SECRET", headers={"user": b"SECRET"})
    with serving(models, kafka, alerts={"event_fields": ["id"]}) as service:
        service.wait_for("dead_letters_total", 2)
        service.wait_for("alerts_total", 1)
        _, metrics = service.get("/metrics")

    assert [alert["event"] for alert in alerts()] == [{"id": 1}]
    letters = [(each.key(), each.value(), each.headers()) for each in dead_letters()]
    assert len(letters) == 2
    assert "bad_value in field `bytes_in`" in caplog.text
    assert "SECRET" not in f"{json.dumps(alerts())} {letters} {caplog.text} {metrics}"


def test_a_retyped_field_is_named_in_metrics_and_in_one_log_line(models, kafka, send, caplog):
    retyped = [event | {"bytes_in": {"value": 1}} for event in normal(400)]
    with serving(models, kafka) as service:
        for turn in (1, 2, 3):
            send(retyped + normal(100))
            service.wait_for("events_total", turn * 100)
        service.wait_for("field_refusals_total", 1200)
        assert service.series("field_refusals_total") == {"bytes_in": 1200}
        assert service.series("dead_letters_total")["bad_value"] == 1200
    (line,) = [record for record in caplog.records if hasattr(record, "cause")]
    assert (line.cause, line.field) == ("bad_value", "bytes_in")


def test_renamed_fields_are_a_schema_problem_and_no_flood(models, kafka, send, caplog):
    def renamed(field):
        return [{"new" if k == field else k: v for k, v in each.items()} for each in normal(2000)]

    with serving(models, kafka) as service:
        send(normal(2000))
        service.wait_for("events_total", 2000)
        assert service.total("feature_vanished") == 0
        send(renamed("bytes_out") + renamed("service"))
        service.wait_for("events_total", 6000)
        service.wait_for("feature_vanished", 2)
        assert service.total("alerts_total") < 60
    lines = [record for record in caplog.records if getattr(record, "cause", "") == "vanished"]
    assert sorted(line.field for line in lines) == ["bytes_out", "service"]
