"""Files and dead letters, sent to the events topic."""

import json

import numpy as np
import pytest

import streamscore
from streamscore.config import parse_config
from streamscore.errors import UserError
from streamscore.events.decoder import open_decoder
from streamscore.events.sources import read_batches, source_for
from streamscore.kafka.history import read_range
from streamscore.workflows import replay as replaying
from streamscore.workflows.replay import Tally, replay
from tests.support import command
from tests.support.deliveries import CLIENTS
from tests.support.service import serving

EVENTS = {"key": "kind", "features": ["size"], "categorical": ["zip"]}
FILES = {
    "plain.csv": "kind,size,zip\nweb,0.1,007\n80,1e3,\n,,7\n",
    "spreadsheet.csv": "\ufeffkind;size;zip\r\nweb;1,5;007\r\nmail;2,25;010\r\n",
    "bad-value.csv": "kind,size,zip\nweb,1,a\nweb,many,b\nweb,3,c\n",
    "ragged.csv": "kind,size,zip\n" + "web,1,a\n" * 5 + "web,2,b,extra\nweb,3\nweb,4,d\n",
    "lines.jsonl": '{"kind": "web", "size": 1, "zip": 7}\n{"kind": broken\n{"size": "2"}\n',
}


@pytest.fixture
def kafka(broker):
    return broker.settings(partitions=1)


def rows(batch):
    return [
        None
        if row in batch.refused
        else (batch.keys[row], str(batch.numbers[row]), batch.categories[0][row])
        for row in range(len(batch))
    ]


def assert_stream_equals_file(path, config):
    decoder = open_decoder(config.events, config.kafka)
    streamed = map(decoder.decode, read_range(config.kafka, config.kafka.topics.events))
    read = (chunk.batch for chunk in read_batches(path, config.events, config.files))
    assert [row for batch in streamed for row in rows(batch)] == [
        row for batch in read for row in rows(batch)
    ]


@pytest.mark.parametrize("name", FILES)
def test_the_stream_reads_a_replayed_file_as_score_reads_the_file(kafka, tmp_path, name):
    (tmp_path / name).write_text(FILES[name], newline="")
    config = parse_config({"events": EVENTS, "kafka": kafka})
    assert replay(tmp_path / name, config).sent > 1
    assert_stream_equals_file(tmp_path / name, config)


def test_a_key_column_becomes_the_records_key(kafka, tmp_path):
    (tmp_path / "keyed.csv").write_text("$key,size,zip\nweb,1,a\n,2,b\n")
    config = parse_config({"events": EVENTS | {"key": "$key"}, "kafka": kafka})
    replay(tmp_path / "keyed.csv", config)
    assert_stream_equals_file(tmp_path / "keyed.csv", config)


def test_an_event_too_large_for_the_topic_is_named(broker, kafka):
    broker.configure(kafka["topics"]["events"], {"max.message.bytes": 3000})
    config = parse_config({"events": {"features": ["n"]}, "kafka": kafka})
    with pytest.raises(UserError, match=r"Event 2 takes 5,0\d\d bytes"):
        replay([{"n": 1}, {"n": 2, "note": "x" * 5000}], config)


def test_a_rate_spreads_the_events_over_time(broker, kafka, monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(replaying, "time", clock := Clock())
    config = parse_config({"events": {"features": ["n"]}, "kafka": kafka})
    replay([{"n": number} for number in range(100)], config, rate=500)
    assert clock.now == pytest.approx(0.2, abs=0.02)
    assert broker.read_json(kafka["topics"]["events"]) == [{"n": n} for n in range(100)]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay") / "models"
    history = {"size": np.random.default_rng(0).normal(100, 10, 2000)}
    streamscore.train(history, features=["size"]).save(folder)
    return folder


def bury(broker, kafka, models, values, **sections):
    """Let the service turn these values into dead letters."""
    broker.produce(kafka["topics"]["events"], values, key=b"key", headers=[("trace", b"7")])
    with serving(models, kafka, **sections):
        broker.wait_until_consumed(kafka["group"], kafka["topics"]["events"])


def replay_dead_letters(kafka):
    config = parse_config({"kafka": kafka})
    return replay(source_for(f"kafka:{kafka['topics']['dead_letters']}", config), config)


@pytest.mark.parametrize("client", CLIENTS)
def test_dead_letters_go_back_once_and_as_they_were_even_if_cut(broker, kafka, models, client):
    topics, values = kafka["topics"], [b"bad", b"large" * 2000]
    broker.configure(topics["dead_letters"], {"max.message.bytes": 3000})
    bury(broker, kafka, models, values)
    for letter in broker.read(topics["dead_letters"]):  # as at-least-once delivery may
        broker.produce(topics["dead_letters"], [letter.value()], headers=letter.headers())

    assert replay_dead_letters(kafka | {"client": client}) == Tally(sent=2)

    again = [(each.key(), each.value(), each.headers()) for each in broker.read(topics["events"])]
    assert again == [(b"key", value, [("trace", b"7")]) for value in values] * 2


def test_letters_without_a_payload_go_back_whole_and_another_topics_stay(broker, kafka, models):
    topics, other = kafka["topics"], broker.settings(partitions=1)
    other["topics"]["dead_letters"] = topics["dead_letters"]
    bury(broker, other, models, [b"theirs"])
    bury(broker, kafka, models, [b"bad", {"size": 100}, b""], alerts={"event_fields": ["size"]})

    assert replay_dead_letters(kafka) == Tally(sent=2, foreign=1)

    again = [(each.key(), each.value(), each.headers()) for each in broker.read(topics["events"])]
    assert again[3:] == [(b"key", value, [("trace", b"7")]) for value in (b"bad", b"")]


def test_a_pointer_to_a_deleted_event_is_reported(broker, kafka, models, tmp_path):
    bury(broker, kafka, models, [b"deleted", b"kept"], alerts={"event_fields": ["size"]})
    broker.delete_records(kafka["topics"]["events"], 0, before=1)
    (tmp_path / "config.yaml").write_text(json.dumps({"kafka": kafka}))
    source = f"kafka:{kafka['topics']['dead_letters']}"
    done = command.streamscore("replay", source, "-c", tmp_path / "config.yaml", exits=1)
    assert "Dead letters not sent: 1." in done.stderr
    assert [each.value() for each in broker.read(kafka["topics"]["events"])] == [b"kept"] * 2


def test_the_events_topic_is_not_replayed_into_itself():
    config = parse_config({"kafka": {}})
    with pytest.raises(UserError, match="into itself"):
        replay(source_for("kafka:events", config), config)


def test_a_file_is_not_sent_as_json_to_an_avro_topic(kafka):
    avro = {"format": "avro", "schema": {"file": "event.avsc"}}
    with pytest.raises(UserError, match="replayed as JSON"):
        replay([{"size": 1}], parse_config({"events": EVENTS, "kafka": kafka | avro}))
