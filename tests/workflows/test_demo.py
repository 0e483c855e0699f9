import json
import re

import yaml

from streamscore.workflows.traffic import INCIDENTS
from tests.support.command import streamscore


def test_the_demo_says_its_events_are_generated_and_catches_each_incident():
    done = streamscore("demo", "--seconds", "4")
    assert "generated" in done.stderr

    def share(name):
        return float(re.search(rf"{name} .* ([\d.]+)%", done.stdout)[1])

    assert min(share(incident.name) for incident in INCIDENTS) >= 90
    assert share("normal events") < 0.5


def test_generated_history_and_traffic_go_to_a_file_and_a_topic(tmp_path, broker):
    kafka, config, history = broker.settings(), tmp_path / "config.yaml", tmp_path / "past.jsonl"
    config.write_text(yaml.safe_dump({"kafka": kafka}))
    streamscore("demo", "--history", history, "--send", config, "--rate", "25", "--seconds", "2")

    past = list(map(json.loads, history.read_text().splitlines()))
    sent = broker.read_json(kafka["topics"]["events"])
    assert {tuple(event) for event in past} == {tuple(e) for e in sent if "planted" not in e}
    assert sum("planted" not in event for event in sent) == 50
    assert {event.get("planted") for event in sent} == {None, *(each.name for each in INCIDENTS)}
