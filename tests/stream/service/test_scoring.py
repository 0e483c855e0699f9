import re

import numpy as np
import pytest
from pyarrow import concat_tables, csv

import streamscore
from streamscore.stream.metrics.names import Name
from tests.support.generated import attack, generated_bundle, normal
from tests.support.requirements import ROOT, public_data
from tests.support.service import serving
from tests.support.waiting import eventually


def test_kdd_second_halves_alert_on_the_intrusions_exactly_as_score_does(
    tmp_path, kafka, send, alerts
):
    tables = [csv.read_csv(public_data(f"kdd99_{name}.csv.gz")) for name in ("http", "smtp")]
    first = concat_tables(table[: len(table) // 2] for table in tables)
    second = concat_tables(table[len(table) // 2 :] for table in tables)
    features = ["duration", "src_bytes", "dst_bytes"]
    streamscore.train(first, key="service", features=features).save(tmp_path)

    send(second.drop(["label"]).append_column("row", [np.arange(len(second))]).to_pylist())
    with serving(tmp_path, kafka) as service:
        service.wait_for("events_total", len(second))
    published = sorted((alert["event"]["row"], alert["rank"]) for alert in alerts())

    scores = streamscore.Scorer.load(tmp_path).score(second)
    rows = np.flatnonzero(scores.alert)
    assert published == list(zip(rows.tolist(), scores.rank[rows].tolist(), strict=True))
    intrusion, http = np.asarray(second["label"]) == 1, np.asarray(second["service"]) == "http"
    caught, false = scores.alert[intrusion & http], scores.alert[~intrusion]
    print(f"intrusions: {caught.sum()} of {len(caught)}; normal: {false.sum()} of {len(false)}")
    assert caught.mean() >= 0.99
    assert false.mean() <= 0.006


def test_an_alert_names_its_source_and_is_keyed_by_its_routing_key(broker, models, kafka, send):
    send([None, attack()], partition=1)
    with serving(models, kafka):
        (message,) = broker.read(kafka["topics"]["alerts"], at_least=1)
    (alert,) = broker.read_json(kafka["topics"]["alerts"])
    assert message.key() == b"dns"
    assert alert["source"] == {"topic": kafka["topics"]["events"], "partition": 1, "offset": 1}
    assert alert["event"] == attack()


def test_metrics_add_up_to_what_was_sent_and_published(models, kafka, send, alerts):
    unseen_keys = [attack(service=f"service-{number}") for number in range(10_000)]
    incomplete = [event | {"bytes_out": None} for event in normal(7)]
    events = [*normal(3000), attack(), *unseen_keys, *incomplete]
    send([*events, None, None, b"{"])
    scores = streamscore.Scorer(generated_bundle()).score(events)

    with serving(models, kafka, metrics={"max_models": 2}) as service:
        service.wait_for("end_to_end_latency_seconds_count", len(events) + 3)
        assert service.total("dead_letters_total") == 1
        by_model = service.series("events_total")
        assert set(by_model) == {"web", "api", "(other)", "fallback"}
        assert len(service.samples()) < 250
        assert by_model["web"] == sum(event["service"] == "web" for event in events)
        assert sum(by_model.values()) == service.total("rank_count") == len(events)
        assert by_model["fallback"] == service.total("fallback_events_total") == 10_000
        assert service.total("alerts_total") == len(alerts()) == scores.alert.sum()
        assert service.total("expected_alerts_total") == pytest.approx(13, rel=0.5)
        assert service.series("rank_bucket")["0.9"] == (scores.rank <= 0.9).sum()
        assert service.total("outlier_factor_sum") == pytest.approx(scores.outlier_factor.sum())
        assert service.series("absent_values_total")["bytes_out"] == 7
        assert service.total("tombstones_total") == 2
        assert service.series("bundle_info") == {f"current,{generated_bundle().version}": 1}
        eventually(lambda: list(service.series("lag_records").values()) == [0, 0], "no lag")


def test_the_manual_lists_every_metric():
    documented = set(re.findall(r"`(streamscore_\w+)`", (ROOT / "docs/metrics.md").read_text()))
    assert documented == {name.exported for name in Name}
