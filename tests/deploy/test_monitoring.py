"""The rules and the dashboard, against a real Prometheus that scrapes the running services."""

import json
import re
import time
from urllib.parse import urlencode

import yaml

import streamscore
from streamscore.workflows.traffic import Generator
from tests.deploy.chart import EVENTS, RULES
from tests.support.command import COMMAND
from tests.support.programs import alertmanager, background, fetch, free_port, program, run, server
from tests.support.requirements import ROOT
from tests.support.waiting import eventually

ALERTS = yaml.safe_load(RULES.read_text())["groups"][0]["rules"]


def test_each_rule_fires_when_it_should_and_only_then():
    cases = RULES.with_name("rules.test.yaml")
    run("promtool", "test", "rules", cases)
    assert set(re.findall(r"alertname: (\w+)", cases.read_text())) == {r["alert"] for r in ALERTS}


def test_each_rule_has_its_section_in_the_runbook():
    sections = re.findall(r"^## (\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE)
    assert sections == [rule["alert"] for rule in ALERTS]


def queries():
    """A rule's query is taken without its last comparison, which a healthy service fails."""
    for rule in ALERTS:
        yield re.fullmatch(r"(.*) (?:>|==) [\d.]+", rule["expr"])[1]
    for panel in json.loads((ROOT / "deploy/grafana/dashboard.json").read_text())["panels"]:
        for target in panel.get("targets", ()):
            yield target["expr"].replace("$job", ".*").replace("$__rate_interval", "1m")


def test_every_query_returns_data_from_the_running_services(broker, tmp_path):
    traffic, now = Generator(seed=0), time.time()
    streamscore.train(traffic.normal(20_000, now - 60, now), **EVENTS).save(tmp_path / "models")
    kafka = broker.settings()
    serve, incidents, paging, prometheus = (free_port() for _ in range(4))

    def worker(port, *arguments):
        url = f"http://127.0.0.1:{paging}"
        settings = {
            "kafka": kafka,
            "metrics": {"port": port},
            "incidents": {"alertmanager": {"url": url}},
        }
        (tmp_path / f"{port}.yaml").write_text(json.dumps(settings))
        return background(*COMMAND, *arguments, "-c", tmp_path / f"{port}.yaml")

    def has_data(query):
        answer = json.loads(fetch(prometheus, "/api/v1/query?" + urlencode({"query": query})))
        return any(series["value"][1] != "NaN" for series in answer["data"]["result"])

    def all_answered():
        broker.produce(kafka["topics"]["events"], traffic.normal(2000, now, now + 1))
        unanswered[:] = [query for query in unanswered if not has_data(query)]
        return not unanswered

    targets = [{"targets": [f"127.0.0.1:{serve}", f"127.0.0.1:{incidents}"]}]
    job = {"job_name": "streamscore", "scrape_interval": "500ms", "static_configs": targets}
    (tmp_path / "prometheus.yaml").write_text(json.dumps({"scrape_configs": [job]}))
    options = f"--config.file={tmp_path}/prometheus.yaml", f"--storage.tsdb.path={tmp_path}/data"
    unanswered = list(queries())
    with (
        alertmanager(tmp_path, paging),
        worker(serve, "serve", "-m", tmp_path / "models"),
        worker(incidents, "incidents"),
        server(program("prometheus"), prometheus, *options),
    ):
        eventually(all_answered, unanswered)
        for port in (serve, incidents):
            run("promtool", "check", "metrics", input=fetch(port, "/metrics"))
