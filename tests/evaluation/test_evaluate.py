import json

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score, roc_auc_score

from streamscore import Scorer
from streamscore.config import parse_config
from streamscore.errors import UserError
from streamscore.evaluation.evaluate import evaluate
from tests.evaluation.conftest import ATTACK, ROWS, START, attacked, connections
from tests.support.command import streamscore


@pytest.fixture(scope="module")
def summary(bundle):
    return evaluate(attacked(), bundle, label="label")


@pytest.fixture(scope="module")
def scores(bundle):
    return Scorer(bundle).score(attacked())


def test_every_breakdown_adds_up_to_what_the_scorer_gives(summary, scores):
    clusters = [cluster for key in summary.keys for cluster in key.clusters]
    assert summary.alerts == scores.alert.sum() >= 40
    assert summary.alerts == sum(sum(series.alerts) for series in summary.timeline.series)
    assert sum(summary.rank_histogram) == sum(summary.timeline.events) == ROWS
    for parts in (summary.keys, clusters):
        assert sum(part.alerts for part in parts) == summary.alerts
        assert sum(part.events for part in parts) == ROWS
        assert sum(part.anomalies for part in parts) == 40
    for each in summary.thresholds:
        assert each.events == (scores.rank > each.rank).sum()
    assert summary.alerts_per_day == pytest.approx(summary.alerts * 86_400 / (ROWS - 1))


def test_the_attack_leads_the_alerts_and_is_one_incident(summary):
    top = summary.top_alerts[0]
    assert ATTACK.start <= top.source.offset < ATTACK.stop
    assert (top.key, top.reasons[0].feature) == ({"service": "dns"}, "sent")
    largest = max(summary.incidents, key=lambda incident: incident.alerts)
    assert largest.alerts >= 40
    assert largest.peak.time.timestamp() - START == top.source.offset


def test_rows_out_of_order_give_the_same_incidents(bundle, summary):
    backwards = evaluate({name: column[::-1] for name, column in attacked().items()}, bundle)
    assert [(each.first_time, each.alerts) for each in backwards.incidents] == [
        (each.first_time, each.alerts) for each in summary.incidents
    ]


def test_extreme_values_lead_the_alerts(bundle):
    data = attacked()
    data["sent"][:3] = np.inf, -np.inf, 1e308
    assert {alert.source.offset for alert in evaluate(data, bundle).top_alerts} >= {0, 1}


def test_quality_is_what_scikit_learn_computes_for_both_detectors(bundle):
    data = attacked()
    data["label"][:100] = ["mislabelled"] * 100  # so that no figure is simply 1
    truth = np.array(data["label"]) != "normal"
    scores = Scorer(bundle).score(data)
    table = np.column_stack([data["sent"], data["received"]])
    dns = np.array(data["service"]) == "dns"

    def isolation(rows, learned):
        return -IsolationForest(random_state=0).fit(learned).score_samples(rows)

    keyed = np.zeros(ROWS)
    for rows in (dns, ~dns):
        keyed[rows] = isolation(table[rows], table[rows])

    ours, on_history, _, forest, per_key = evaluate(data, bundle, label="label").quality.detectors

    for detector, expected in [
        (ours, scores.rank),
        (on_history, isolation(table, bundle.recent.numbers)),
        (forest, isolation(table, table)),
        (per_key, keyed),
    ]:
        assert detector.roc_auc == pytest.approx(roc_auc_score(truth, expected), abs=1e-3)
        precision = average_precision_score(truth, expected)
        assert detector.average_precision == pytest.approx(precision, abs=1e-3)
    assert ours.recall == (scores.alert & truth).sum() / 140
    assert ours.precision == (scores.alert & truth).sum() / scores.alert.sum()
    assert ours.alerts == forest.alerts == per_key.alerts
    assert dict(ours.coverage)[0.01] == pytest.approx(40 / 140)
    assert ours.coverage[-1] == (1, 1)


def test_a_config_overrides_the_threshold_and_withholds_values(bundle, scores):
    config = parse_config({"alerts": {"rank": 0.9, "event_fields": ["received"]}})
    summary = evaluate(attacked(), bundle, config)
    assert summary.alerts == (scores.rank > 0.9).sum()
    assert summary.quality is None
    assert summary.top_alerts[0].reasons[0].observed is None


def test_two_versions_are_compared_row_by_row(bundle, timeless, scores):
    others = Scorer(timeless).score(attacked()).alert
    summary = evaluate(attacked(), bundle, other=timeless, label="label")
    compared = summary.comparison
    assert compared.both_alert == (scores.alert & others).sum()
    assert compared.only_this_alerts == (scores.alert & ~others).sum()
    assert compared.only_other_alerts == (~scores.alert & others).sum()
    assert [each.name for each in summary.quality.detectors[:2]] == [
        bundle.version,
        timeless.version,
    ]


def test_rows_without_a_time_have_incidents_only_at_a_given_rate(timeless):
    data = attacked()
    data["received"][ATTACK] = 1e9
    assert evaluate(data, timeless).incidents is None
    largest = max(evaluate(data, timeless, rate=100).incidents, key=lambda each: each.alerts)
    assert largest.alerts >= 40
    assert 20 <= largest.peak.time.timestamp() < 20.4


def test_stray_and_absent_times_do_not_flatten_the_time_line(bundle):
    data = attacked()
    data["ts"] = [None, 0, 4e9, *data["ts"][3:].tolist()]
    timeline = evaluate(data, bundle).timeline
    assert (timeline.step, sum(timeline.events)) == (60, ROWS)


def test_refused_and_unlabelled_rows_are_counted_and_left_out(bundle):
    data = attacked()
    data["sent"] = ["many", *data["sent"][1:].tolist()]
    data["label"][1] = ""
    summary = evaluate(data, bundle, label="label")
    assert (summary.scored, summary.refused) == (ROWS - 1, {"bad_value": 1})
    assert "row 0: `sent`" in summary.first_refusal
    assert (summary.quality.left_out, summary.quality.normal) == (2, ROWS - 42)


@pytest.mark.parametrize(
    ("normal_label", "odd_label", "normal"),
    [(0, 1, ()), (False, True, ()), ("BENIGN", "DDoS", ()), (1, -1, ("1.0",)), (None, "x", ("",))],
)
def test_the_usual_ways_to_label_are_understood(bundle, normal_label, odd_label, normal):
    data = {name: column[1990:2050] for name, column in attacked().items()}
    data["label"] = [normal_label if label == "normal" else odd_label for label in data["label"]]
    quality = evaluate(data, bundle, label="label", normal=normal).quality
    assert (quality.normal, quality.anomalies, quality.detectors[0].recall) == (20, 40, 1)


def test_labels_that_are_all_normal_give_only_the_false_alarms(bundle):
    summary = evaluate(connections(2) | {"label": [0] * ROWS}, bundle, label="label")
    [ours] = summary.quality.detectors
    assert (ours.roc_auc, ours.recall, ours.false_alarm_rate) == (None, None, summary.alert_rate)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        (
            {"label": [1, -1] * (ROWS // 2)},
            {"label": "label"},
            "Which value of `label` means normal",
        ),
        ({"label": list(range(ROWS))}, {"label": "label"}, "more than 1,000 different values"),
        ({}, {"label": "lable"}, "lable"),
        ({}, {"label": "label", "normal": ["fine"]}, "--normal fine is no value"),
        ({}, {"label": "service"}, "reads `service`"),
        ({}, {"normal": ["0"]}, "needs --label"),
        ({}, {"rate": 5}, "have their own time"),
        ({}, {"rate": 0}, "at least"),
        ({"sent": ["many"] * ROWS}, {}, "could score no row"),
    ],
)
def test_a_mistake_is_named(bundle, changes, options, message):
    with pytest.raises(UserError, match=message):
        evaluate(attacked() | changes, bundle, **options)


def test_the_command_reads_standard_input_once_for_two_versions(
    bundle, timeless, summary, tmp_path
):
    bundle.save(tmp_path / "models")
    timeless.save(tmp_path / "models")
    pyarrow.csv.write_csv(pa.table(attacked()), tmp_path / "day.csv")
    options = ("-m", "models", "--label", "label", "--compare", timeless.version)

    as_json = streamscore(
        "evaluate", "-", *options, "--json", input=(tmp_path / "day.csv").read_text(), cwd=tmp_path
    )
    as_text = streamscore("evaluate", "day.csv", *options, "-o", "day.html", cwd=tmp_path)

    printed = json.loads(as_json.stdout)
    assert printed["alerts"] == summary.alerts
    assert printed["comparison"]["other"]["version"] == timeless.version
    assert "Backtest of standard input" in (tmp_path / "report.html").read_text()
    assert "IsolationForest" in as_text.stdout
    assert "day.html" in as_text.stderr


def test_the_command_spares_another_report_html_and_exits_2_on_refused_rows(timeless, tmp_path):
    timeless.save(tmp_path / "models")
    (tmp_path / "day.csv").write_text("received\n1000\nmany\n")
    report, command = tmp_path / "report.html", ("evaluate", "day.csv", "-m", "models")
    report.write_text("mine")
    assert "--output" in streamscore(*command, cwd=tmp_path, exits=2).stderr
    assert report.read_text() == "mine"

    refused = streamscore(*command, "-o", report, cwd=tmp_path, exits=2)
    assert "could not read 1 of 2 rows" in refused.stderr
    assert "1 of 2 rows could not be scored" in report.read_text()
    assert "1 of 2 rows" in streamscore(*command, "--allow-refused", cwd=tmp_path).stderr
