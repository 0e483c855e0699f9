import gzip
import json
import random

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import streamscore
from streamscore.config import load_config
from streamscore.config.events import EventsConfig
from streamscore.errors import UserError
from streamscore.events.inference.propose import propose_for
from streamscore.events.inference.roles import Role
from streamscore.events.inference.starter import starter_config
from tests.support.command import streamscore as command
from tests.support.generated import normal
from tests.support.requirements import public_data


def requests(count=600):
    chance = random.Random(0)
    for row in range(count):
        service = chance.choice(["api", "web", "db"])
        status = chance.choice([200, 404, 500])
        yield {
            "request_id": chance.randrange(10**9),
            "ingested": 1_800_000_009_000 + row,
            "@timestamp": f"2027-01-01T{row // 60:02}:{row % 60:02}:00Z",
            "service": service,
            "client": {"ip": f"10.0.0.{chance.randrange(9)}", "srcPort": chance.randrange(60_000)},
            "bytes": chance.randrange(10**9, 2 * 10**9) // (10 if service == "db" else 1),
            "status": status,
            "status_name": {200: "ok", 404: "gone", 500: "failed"}[status],
            "cached": chance.random() < 0.5,
            "tags": ["x"] * chance.randrange(4),
            "message": f"served request {row}",
            "served_total": 1000 + row * 3,
            "version": "1.2.3",
            "is_fraud": int(chance.random() < 0.1),
        }


def config_from(saved, data, base=None):
    return load_config(saved(starter_config(str(data), base, None, None, None), "proposed.yaml"))


def test_each_field_is_used_or_left_out_with_its_reason():
    proposal = propose_for(list(requests()))
    assert proposal.events == EventsConfig(
        key="service",
        time="@timestamp",
        features=("bytes", "length(tags)"),
        categorical=("status_name", "cached"),
    )
    assert proposal.left_out == {
        Role.IDENTIFIER: ["request_id", "client.ip", "client.srcPort"],
        Role.TIME: ["ingested"],
        Role.REPEAT: ["status"],
        Role.FREE_TEXT: ["message"],
        Role.COUNTER: ["served_total"],
        Role.CONSTANT: ["version"],
        Role.LABEL: ["is_fraud"],
    }


def test_an_ignored_field_has_no_part_in_the_proposal():
    assert propose_for(list(requests()), ignore=["service"]).events.key != "service"


def test_a_sorted_file_is_sampled_to_its_end_and_a_single_raised_flag_is_found(saved):
    rows = [f"{'abc'[n // 50_000]},{n * 37 % 101},{int(n == 123_456)},0" for n in range(150_000)]
    proposal = propose_for(saved("\n".join(["service,size,urgent,unused", *rows])))
    assert (proposal.key_values, proposal.total) == (3, 150_000)
    assert proposal.events.features == ("size", "urgent")
    assert proposal.left_out == {Role.CONSTANT: ["unused"]}


def test_a_spreadsheets_conventions_are_written_into_the_config_and_it_trains(saved):
    rows = [f"{n % 28 + 1}.01.2024;{n * 7 % 31},5;{n * 5 % 13 or '?'}" for n in range(200)]
    name = saved("\n".join(["Export;;", "Datum;Betrag;Menge", *rows]))
    config = config_from(saved, name)
    assert config.events == EventsConfig(features=("Betrag", "Menge"), time="Datum")
    assert (config.files.decimal, config.files.missing) == (",", ("?",))
    assert streamscore.train(name, config).statistics.rows.sum() == 200


def test_columns_that_share_a_name_are_left_out_and_names_lose_their_padding(saved):
    name = saved("Exported:,today,\nrate,rate,size \n1,2,3\n3,1,2\n2,3,1\n")
    assert "Several columns are named `rate`" in starter_config(name, None, None, None, None)
    assert config_from(saved, name).events == EventsConfig(features=("size",))


def test_an_ambiguous_date_is_left_out_with_the_setting_that_settles_it(saved):
    name = saved("day,size\n" + "".join(f"0{n % 9 + 1}/02/2024,{n * 7 % 31}\n" for n in range(99)))
    assert "time_format" in starter_config(name, None, None, None, None)
    assert config_from(saved, name).events == EventsConfig(features=("size",))


def test_a_base_config_is_kept_with_its_secrets_unspoken(saved, monkeypatch, tmp_path):
    monkeypatch.setenv("PASSWORD", "hunter2")
    properties = "{security.protocol: SSL, ssl.key.password: '${PASSWORD}'}"
    saved("kafka: {properties: " + properties + "}\nfiles: {encoding: utf-16}", "b.yaml")
    name = saved("size\n3\n1\n2\n".encode("utf-16"))
    sections = yaml.safe_load(starter_config(name, tmp_path / "b.yaml", None, None, None))
    assert sections["kafka"]["properties"]["ssl.key.password"] == "${PASSWORD}"
    assert sections["files"] == {"encoding": "utf-16"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2.5,3\n4,5.5,6\n", "Add a row of column names"),
        ("id,kind\n1,a\n2,a\n", "No field would make a feature.*kind: constants"),
        ("size\n", "no readable events"),
    ],
)
def test_data_without_a_proposal_gets_the_reason(saved, content, message):
    with pytest.raises(UserError, match=message):
        propose_for(saved(content))


odd_names = st.sampled_from(["no", "80", "a: b", "${HOME}", "length(cm)", "`x`", "a.b", "#", "- "])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(odd_names | st.text(min_size=1, max_size=8))
def test_any_name_is_printed_so_that_it_reads_back(saved, name):
    sizes = [1.5, 0.5, 2.5] * 5
    lines = [json.dumps({name: size, f"{name}\n!": None}) for size in sizes]
    data = saved("\n".join(lines), "events.jsonl")
    events = propose_for(data).events
    assert config_from(saved, data).events == events
    [chunk] = streamscore.events.sources.read_batches(data, events)
    assert chunk.batch.numbers[:, 0].tolist() == sizes


def test_a_topic_is_proposed_for_and_trained_on_in_two_commands(broker, tmp_path):
    topic = broker.create_topic()
    broker.produce(topic, [*normal(600), None])
    proposed = command("init", f"kafka:{topic}", "--bootstrap-servers", broker.address).stdout
    (tmp_path / "config.yaml").write_text(proposed)
    config = load_config(tmp_path / "config.yaml")
    assert (config.events.key, config.kafka.topics.events) == ("service", topic)
    trained = command("train", f"kafka:{topic}", "-c", "config.yaml", "-o", "m", cwd=tmp_path)
    assert "600 rows" in trained.stdout + trained.stderr


PUBLIC = {
    "zeek_dns.jsonl.gz": (
        ("qtype_name", "ts"),
        {"rtt", "length(query)", "length(answers)", "rcode_name"},
        {"uid", "id.orig_p", "trans_id", "rcode"},
    ),
    "usgs_earthquakes.jsonl.gz": (
        ("properties.net", "properties.time"),
        {"properties.mag", "geometry.coordinates[2]", "properties.type"},
        {"id", "properties.place", "properties.updated", "properties.code"},
    ),
    "nginx_plus_status.jsonl.gz": (
        ((), "timestamp"),
        {"connections.active", "server_zones.hg.nginx.org.processing"},
        {"pid", "requests.total", "ssl.handshakes", "nginx_version"},
    ),
    "bank_marketing.csv.gz": (("poutcome", None), {"emp.var.rate", "job"}, {"label", "month"}),
    "kdd99_10pct.csv.gz": (
        ("service", None),
        {"src_bytes", "land", "flag"},
        {"attack", "label", "num_outbound_cmds"},
    ),
}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_data_gets_the_choices_that_an_engineer_would_make(saved, name):
    key_and_time, used, unused = PUBLIC[name]
    events = config_from(saved, public_data(name)).events
    assert (events.key, events.time) == key_and_time
    assert used <= set(events.feature_names)
    assert unused.isdisjoint(events.feature_names)


@pytest.mark.parametrize("name", PUBLIC)
def test_an_excerpt_of_public_data_trains_on_its_proposed_config(saved, name):
    lines = gzip.decompress(public_data(name).read_bytes()).splitlines(keepends=True)
    excerpt = saved(b"".join(lines[:: len(lines) // 1000 + 1]), "excerpt")
    bundle = streamscore.train(excerpt, config_from(saved, excerpt))
    assert streamscore.Scorer(bundle).score(excerpt).alert.mean() < 0.05


@pytest.mark.slow
@pytest.mark.parametrize("name", PUBLIC)
def test_public_data_trains_in_two_commands(tmp_path, name):
    (tmp_path / "config.yaml").write_text(command("init", public_data(name)).stdout)
    command("train", public_data(name), "-c", "config.yaml", "-o", "models", cwd=tmp_path)
    assert streamscore.Scorer.load(tmp_path / "models").score(public_data(name)).alert.mean() < 0.05
