import json
from datetime import UTC, date, datetime
from decimal import Decimal
from io import BytesIO

import fastavro
import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroSerializer
from hypothesis import given
from hypothesis import strategies as st

from streamscore.errors import UserError
from streamscore.events.batch import Cause
from tests.support.records import ListedRecords, decoder_for, features_of, rows_of
from tests.support.registry import serialize

ONE_FEATURE = {"features": ("n",)}


def record(name="Event", **fields):
    fields = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": fields}


def bare(schema, event):
    stream = BytesIO()
    fastavro.schemaless_writer(stream, schema, event)
    return stream.getvalue()


def written(registry, schema, event, headers=None, **conf):
    schema = schema if isinstance(schema, Schema) else json.dumps(schema)
    return serialize(AvroSerializer(registry.client(), schema, conf=conf), event, headers)


def local_decoder(folder, schema, events=ONE_FEATURE, **settings):
    (folder / "event.avsc").write_text(json.dumps(schema))
    return decoder_for(events, "avro", file=str(folder / "event.avsc"), **settings)


def test_logical_types_and_unions_give_the_numbers_of_the_json_form(registry):
    schema = record(
        ts={"type": "long", "logicalType": "timestamp-micros"},
        day={"type": "int", "logicalType": "date"},
        price={"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
        size=["null", "string", "long"],
        peer=["null", record("Peer", port="int")],
        kind={"type": "enum", "name": "Kind", "symbols": ["GET", "PUT"]},
        expires={"type": "long", "logicalType": "timestamp-millis"},
    )
    events = {
        "features": ("price", "size", "peer.port", "weekday(day)"),
        "key": "kind",
        "time": "ts",
    }
    event = {
        "ts": datetime(2024, 1, 1, 0, 0, 0, 250, UTC), "day": date(2024, 1, 3), "kind": "PUT",
        "price": Decimal("-19.99"), "size": "12", "peer": {"port": 80}, "expires": 2**63 - 1,
    }  # fmt: skip
    both = [event, event | {"size": None, "peer": None}]
    records = ListedRecords([written(registry, schema, each) for each in both])
    decoder = decoder_for(events, "avro", registry=registry.url)
    as_json = ListedRecords([json.dumps(each, default=str).encode() for each in both])
    assert rows_of(decoder.decode(records)) == rows_of(decoder_for(events).decode(as_json))
    assert features_of(decoder.decode(records)) == [[-19.99, 12, 80, 2], [-19.99, None, None, 2]]
    assert json.loads(bytes(decoder.event(records, 0)))["price"] == -19.99
    assert json.loads(bytes(decoder.event(records, 0, ("peer.port",)))) == {"peer.port": 80}


def test_schemas_and_wire_formats_may_change_within_a_batch(registry):
    old, new, headers = record(n="int"), record(note="string", m="double", n="long"), []
    in_header = {"schema.id.serializer": header_schema_id_serializer}
    payloads = [
        written(registry, old, {"n": 1}),
        written(registry, new, {"note": "x", "m": 0.5, "n": 2}),
        None,
        written(
            registry, old, {"n": 0}, headers, **in_header
        ),  # starts with a zero, as a prefix does
        b"\1" + (1).to_bytes(16, "big") + bare(old, {"n": 4}),
        bare(old, {"n": 5}),
        written(registry, old, {"n": 6}),
    ]
    records = ListedRecords(payloads, headers=[(), (), (), headers, (), (), ()])
    batch = decoder_for({"features": ("n", "m")}, "avro", registry=registry.url).decode(records)
    assert features_of(batch) == [
        [1, None], [2, 0.5], Cause.TOMBSTONE, [0, None], [4, None], Cause.MALFORMED, [6, None],
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("schema", "event", "field"),
    [(record(peer="Peer"), {"peer": {"port": 80}}, "peer.port"), (["Peer"], {"port": 80}, "port")],
)
def test_references_are_resolved(registry, schema, event, field):
    client, peer = registry.client(), record("Peer", port="int")
    client.register_schema("peer", Schema(json.dumps(peer), "AVRO"))
    referring = Schema(json.dumps(schema), "AVRO", [SchemaReference("Peer", "peer", 1)])
    records = ListedRecords([written(registry, referring, event)])
    decoder = decoder_for({"features": (field,)}, "avro", registry=registry.url)
    assert features_of(decoder.decode(records)) == [[80]]


def test_a_local_schema_reads_bare_payloads_and_explains_framed_ones(tmp_path, registry):
    schema = record(n="int")
    records = ListedRecords([bare(schema, {"n": 0}), written(registry, schema, {"n": 3})])
    batch = local_decoder(tmp_path, schema).decode(records)
    assert features_of(batch) == [[0], Cause.MALFORMED]
    assert "kafka.schema.framed" in batch.refused[1].message
    batch = local_decoder(tmp_path, schema, framed=True).decode(records)
    assert features_of(batch) == [Cause.MALFORMED, [3]]


HUGE = bare("long", 2**62)
DECIMAL = {"type": "bytes", "logicalType": "decimal", "precision": 9}


@pytest.mark.parametrize(
    ("kind", "hostile", "cause"),
    [
        ("string", HUGE, Cause.MALFORMED),
        ("bytes", bare("long", -5) + b"abc", Cause.MALFORMED),
        ({"type": "array", "items": "int"}, HUGE + b"\0", Cause.MALFORMED),
        ({"type": "map", "values": "null"}, HUGE, Cause.MALFORMED),
        (DECIMAL, bare("bytes", b"\x7f" * 10**6), Cause.MALFORMED),
        (record("Link", next=["null", "Link"]), b"\2" * 10**6, Cause.OVER_LIMIT),
        ("long", b"\xff" * 10**6, Cause.MALFORMED),
    ],
    ids=["string", "negative", "array", "map", "decimal", "nesting", "varint"],
)
def test_hostile_lengths_and_nesting_are_refused(tmp_path, kind, hostile, cause):
    decoder = local_decoder(tmp_path, record(n="int", other=kind))
    assert features_of(decoder.decode(ListedRecords([b"\2" + hostile, b"\4\0"]))) == [cause, [2]]


def test_an_endless_integer_is_given_up_early(tmp_path):
    decoder = local_decoder(tmp_path, record("Link", n="long", next=["null", "Link"]))
    batch = decoder.decode(ListedRecords([b"\xff" * 10**6, b"\2\2" * 100 + b"\2\0"]))
    assert "an integer is longer than" in batch.refused[0].message
    assert features_of(batch)[1] == [1]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        (record(n={"type": "array", "items": record("Nothing", x="null")}), "items hold nothing"),
        (record(n="Undefined"), "not a valid Avro schema"),
    ],
)
def test_an_unusable_local_schema_stops_the_start(tmp_path, schema, message):
    with pytest.raises(UserError, match=message):
        local_decoder(tmp_path, schema)


def test_no_bytes_crash_the_decoder_or_harm_a_neighbour(tmp_path):
    schema = record(n="long", s=["null", "string"], a={"type": "array", "items": DECIMAL})
    decoder = local_decoder(tmp_path, schema)

    @given(st.lists(st.binary() | st.lists(st.integers(0, 4), max_size=7).map(bytes)))
    def check(payloads):
        records = ListedRecords([*payloads, b"\x0e\0\0"])
        batch = decoder.decode(records)
        assert features_of(batch)[-1] == [7]
        for row in set(range(len(batch))) - set(batch.refused):
            assert set(json.loads(bytes(decoder.event(records, row)))) == {"n", "s", "a"}

    check()
