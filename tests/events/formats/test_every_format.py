"""A row gets the same batch, and so the same score, whichever way it arrives."""

import csv
import gzip
import json
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamscore.config.events import EventsConfig
from streamscore.events.dicts import DictReader
from streamscore.events.sources import read_batches
from tests.events.formats.test_avro import bare, local_decoder, record
from tests.support.records import ListedRecords, decoder_for, rows_of
from tests.support.requirements import public_data

EVENTS = EventsConfig(
    key="service",
    features=("body_bytes", "score", "cached", "peer.port", "hour(ts)"),
    categorical=("method", "weekday(ts)"),
    time="ts",
)
AVRO = record(
    service="string",
    body_bytes="long",
    score=["null", "double"],
    cached="boolean",
    method={"type": "enum", "name": "Method", "symbols": ["GET", "PUT"]},
    ts={"type": "long", "logicalType": "timestamp-micros"},
    peer=record("Peer", port="int"),
)
events = st.fixed_dictionaries(
    {
        "service": st.sampled_from(["", "http", "80", "80.0", "007", 'a,"b', "9" * 30]),
        "body_bytes": st.integers(-(2**63), 2**63 - 1),
        "score": st.none() | st.floats(allow_nan=False, allow_infinity=False),
        "cached": st.booleans(),
        "method": st.sampled_from(["GET", "PUT"]),
        "ts": st.datetimes(datetime(1980, 1, 1), datetime(2200, 1, 1), timezones=st.just(UTC)),
        "peer": st.fixed_dictionaries({"port": st.integers(0, 65_535)}),
    }
)


def from_source(source, config=EVENTS):
    return [row for chunk in read_batches(source, config) for row in rows_of(chunk.batch)]


def write_csv(path, rows):
    flat = [{**row, "peer": row["peer"]["port"]} for row in rows]
    with path.open("w", newline="") as file:
        header = ["peer.port" if name == "peer" else name for name in flat[0]]
        csv.writer(file).writerows([header, *(row.values() for row in flat)])


def test_a_row_is_the_same_from_every_format_and_source(tmp_path, proto_file, request_type):
    avro = local_decoder(tmp_path, AVRO, EVENTS)
    protobuf = decoder_for(EVENTS, "protobuf", file=str(proto_file), message="Request")

    @settings(max_examples=25)
    @given(st.lists(events, min_size=1, max_size=4), st.sampled_from([1, 20]))
    def check(rows, repeats):
        rows = [{name: row[name] for name in rows[0]} for row in rows] * repeats
        lines = [json.dumps(row, default=datetime.isoformat).encode() for row in rows]
        (tmp_path / "rows.jsonl").write_bytes(b"\n".join(lines))
        write_csv(tmp_path / "rows.csv", rows)
        pyarrow.parquet.write_table(pa.Table.from_pylist(rows), tmp_path / "rows.parquet")

        expected = rows_of(DictReader(EVENTS).batch(rows))

        assert all(isinstance(row, tuple) for row in expected)
        for decoder, payloads in [
            (decoder_for(EVENTS), lines),
            (avro, [bare(AVRO, row) for row in rows]),
            (protobuf, [request_type(**row).SerializeToString() for row in rows]),
        ]:
            assert rows_of(decoder.decode(ListedRecords(payloads))) == expected
        for name in ("rows.jsonl", "rows.csv", "rows.parquet"):
            assert from_source(tmp_path / name) == expected, name

    check()


@pytest.mark.parametrize(
    ("name", "features", "key", "time"),
    [
        ("zeek_dns", ("id.resp_p", "rtt", "TTLs[0]", "length(answers)", "AA"), "qtype_name", "ts"),
        (
            "usgs_earthquakes",
            ("properties.mag", "geometry.coordinates[2]", "hour(properties.time)"),
            "properties.net",
            "properties.time",
        ),
    ],
)
def test_real_events_are_the_same_from_the_stream_and_from_a_file(name, features, key, time):
    path = public_data(f"{name}.jsonl.gz")
    config = EventsConfig(features=features, key=key, time=time)
    with gzip.open(path) as file:
        lines = file.read().splitlines()[:3000]
    batch = decoder_for(config).decode(ListedRecords(lines))
    assert not batch.refused
    assert (batch.numbers > 0).any(axis=0).all()
    assert rows_of(batch) == rows_of(DictReader(config).batch(map(json.loads, lines)))
    assert rows_of(batch) == from_source(path, config)[:3000]
