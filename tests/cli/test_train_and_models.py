import json
import re
import time

import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

from streamscore import Scorer
from streamscore.bundle.folder import ModelFolder
from streamscore.cli.app import app
from tests.support.command import streamscore
from tests.support.histories import DAY, EVENTS, traffic


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def train(tmp_path):
    def train(history, *options, **config):
        (tmp_path / "config.yaml").write_text(yaml.safe_dump({"events": EVENTS} | config))
        if not isinstance(history, str):
            history.to_csv(tmp_path / "history.csv", index=False)
            history = tmp_path / "history.csv"
        return run("train", history, "-c", tmp_path / "config.yaml", "-o", tmp_path, *options)

    return train


def test_train_prints_each_key_with_its_alerts_a_day(train):
    printed = train(traffic())
    assert re.search(r"web +own +4,000 +2,000 +0\.999 +1\b", printed)
    assert re.search(r"dns +fallback +60 ", printed)
    assert "Alerts a day" in printed
    assert printed.endswith("is in use.\n")


def test_many_keys_fit_on_a_screen_and_their_text_stays_text(train):
    names = [f"\x1b[31m[red]{number}" for number in np.arange(6_000) % 300]
    printed = train(traffic(web=6_000).assign(service=names))
    assert len(printed.splitlines()) < 40
    assert "275 more" in printed
    assert r"\x1b[31m[red]0" in printed


def test_the_line_printed_for_a_group_declares_it_normal(train):
    history = traffic(web=8_000)
    history.loc[1_000:1_060, "size"] *= 6
    [line] = re.findall(r"web#1: 0\.7\d% .* from 2024-01-01T12:00.*\n(.*)", train(history))
    assert "Set aside" not in train(history, training={"normal": [yaml.safe_load(line)]})


def test_retraining_with_other_features_says_which_version_is_in_use(train, tmp_path):
    train(traffic())
    printed = train(traffic(), events=EVENTS | {"features": ["size"]})
    folder = ModelFolder(tmp_path)
    assert f"{folder.current()} is still in use" in printed
    assert f"promote {folder.candidate()} -m {tmp_path} --force" in printed
    refusal = streamscore("models", "promote", "-m", tmp_path, exits=2).stderr
    assert "Same events: `features`" in refusal


def test_versions_are_listed_shown_promoted_and_rolled_back(train, tmp_path):
    train(traffic())
    assert "has not been promoted" in train(traffic(1), "--no-promote")
    first, second = ModelFolder(tmp_path).versions()
    listed = run("models", "list", "-m", tmp_path)
    assert re.search(f"{first} +in use .*\n +{second} +candidate", listed)
    assert f"{second} is in use, in place of {first}" in run("models", "promote", "-m", tmp_path)
    assert f"{first} is in use again" in run("models", "rollback", "-m", tmp_path)
    shown = run("models", "show", second, "-m", tmp_path, "--key", "mail")
    clusters = re.findall(r"(?m)^ +(\d+) +(\d \d \d) +([\d,]+) ", shown)
    assert sum(int(rows.replace(",", "")) for _, _, rows in clusters) == 2_000
    assert all(int(number) == int(code.replace(" ", ""), 4) for number, code, _ in clusters)


def test_retraining_from_the_topic_brings_a_drifted_alert_rate_back(train, broker, tmp_path):
    def drifted(seed, rows):
        events = traffic(seed, first_day=4, web=rows)
        return events.assign(size=1.4 * events["size"], delay=2 * events["delay"])

    topic, before = broker.create_topic(), traffic(web=10_000)
    for events, age in ((before, 3 * DAY), (drifted(1, 30_000), 60)):
        values = [json.dumps(event).encode() for event in events.to_dict("records")]
        broker.produce(topic, values, timestamp=int((time.time() - age) * 1000))
    train(before)
    unseen = drifted(2, 100_000)
    assert Scorer.load(tmp_path).score(unseen).alert.mean() > 0.1
    printed = train(f"kafka:{topic}", "--since", "1d", kafka={"bootstrap_servers": broker.address})
    assert "30,000 rows" in printed
    assert "in place of" in printed
    assert 0.001 / 1.5 < Scorer.load(tmp_path).score(unseen).alert.mean() < 0.0015
