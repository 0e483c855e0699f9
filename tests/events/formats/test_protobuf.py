import json
from datetime import UTC, datetime, timedelta

import pytest
from confluent_kafka.schema_registry import header_schema_id_serializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.json_format import MessageToDict
from google.protobuf.message_factory import GetMessageClass
from hypothesis import given
from hypothesis import strategies as st

from streamscore.errors import UserError
from streamscore.events.batch import Cause
from tests.support.records import ListedRecords, decoder_for, features_of, rows_of
from tests.support.registry import serialize

EVENTS = {
    "key": "service",
    "time": "ts",
    "features": (
        *("bodyBytes", "score", "cached", "retries", "peer.port", "hops[-1].port", "length(hops)"),
        *("counts.a", "extra.load", "hour(ts)"),
    ),
    "categorical": ("method", "peer.host", "token"),
}
BYTES = {"features": ("body_bytes",)}

peers = st.fixed_dictionaries({}, optional={"host": st.text(max_size=3), "port": st.integers(0, 9)})
requests = st.fixed_dictionaries(
    {},
    optional={
        "service": st.sampled_from(["", "http", "80.0"]),
        "body_bytes": st.integers(-(2**63), 2**63 - 1),
        "score": st.floats(),
        "cached": st.booleans(),
        "method": st.integers(0, 2),
        "ts": st.datetimes(datetime(1960, 1, 1), datetime(2200, 1, 1), timezones=st.just(UTC)),
        "retries": st.fixed_dictionaries({"value": st.integers(0, 2)}),
        "peer": peers,
        "hops": st.lists(peers, max_size=2),
        "counts": st.dictionaries(st.sampled_from("ab"), st.integers(0, 2)),
        "extra": st.fixed_dictionaries({"load": st.sampled_from([None, 0.5, "2", True, [1]])}),
        "token": st.binary(max_size=3),
    },
)


@pytest.fixture(scope="module")
def local_decoder(proto_file):
    return decoder_for(EVENTS, "protobuf", file=str(proto_file), message="net.Request")


def written(registry, message, headers=None, **conf):
    return serialize(ProtobufSerializer(type(message), registry.client(), conf), message, headers)


@given(st.lists(requests, max_size=5))
def test_messages_give_the_batch_of_their_json_form(request_type, local_decoder, events):
    messages = [request_type(**event) for event in events]
    as_json = [MessageToDict(m, always_print_fields_with_no_presence=True) for m in messages]
    batch = local_decoder.decode(ListedRecords([m.SerializeToString() for m in messages]))
    assert rows_of(batch) == rows_of(decoder_for(EVENTS).decode(ListedRecords(as_json)))


def test_an_unset_scalar_is_zero_unless_the_schema_tracks_its_presence(local_decoder):
    assert features_of(local_decoder.decode(ListedRecords([b""]))) == [
        [0, None, 0, None, None, None, 0, None, None, None, "GET", None, None]
    ]


def test_references_nested_messages_and_headers_mix_in_one_batch(registry, request_type):
    pool, headers = request_type.DESCRIPTOR.file.pool, []
    entry_type = GetMessageClass(pool.FindMessageTypeByName("net.Audit.Entry"))
    in_header = {"schema.id.serializer": header_schema_id_serializer}
    payloads = [
        written(registry, request_type(body_bytes=1, peer={"port": 80})),
        written(registry, entry_type(body_bytes=2.5)),
        written(registry, entry_type(body_bytes=3.5), headers, **in_header),
    ]
    payloads += [payloads[0][:5] + b"\2\x12", payloads[0][:5] + b"\xff" * 50]
    decoder = decoder_for(
        {"features": ("body_bytes", "peer.port")}, "protobuf", registry=registry.url
    )
    batch = decoder.decode(ListedRecords(payloads, headers=[(), (), headers, (), ()]))
    assert features_of(batch) == [
        [1, 80], [2.5, None], [3.5, None], Cause.UNKNOWN_SCHEMA, Cause.MALFORMED,
    ]  # fmt: skip


def test_an_alert_carries_the_message_or_only_the_listed_fields(request_type, local_decoder):
    message = request_type(method="PUT", peer={"host": "h"}, took=timedelta(seconds=1.5))
    records = ListedRecords([message.SerializeToString()])
    assert json.loads(bytes(local_decoder.event(records, 0))) == {
        "service": "", "body_bytes": 0, "cached": False, "method": "PUT", "took": 1.5,
        "peer": {"host": "h", "port": 0}, "hops": [], "counts": {}, "token": "",
    }  # fmt: skip
    picked = local_decoder.event(records, 0, ("peer.host", "score"))
    assert json.loads(bytes(picked)) == {"peer.host": "h"}


def test_a_descriptor_set_serves_as_a_local_schema(tmp_path, request_type):
    peer = request_type(peer={"port": 80}).peer
    descriptors = FileDescriptorSet()
    peer.DESCRIPTOR.file.CopyToProto(descriptors.file.add())
    (tmp_path / "peer.binpb").write_bytes(descriptors.SerializeToString())
    decoder = decoder_for({"features": ("port",)}, "protobuf", file=str(tmp_path / "peer.binpb"))
    assert features_of(decoder.decode(ListedRecords([peer.SerializeToString()]))) == [[80]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("message A {} message B {}", "set kafka.schema.message to one of: A, B"),
        ("message A {", "a.proto:1"),
        (None, "No such file"),
    ],
)
def test_an_unusable_local_schema_stops_the_start(tmp_path, text, message):
    if text:
        (tmp_path / "a.proto").write_text(f'syntax = "proto3"; {text}')
    with pytest.raises(UserError, match=message):
        decoder_for(BYTES, "protobuf", file=str(tmp_path / "a.proto"))


def test_deep_nesting_is_refused(proto_file):
    payload = b""
    for _ in range(5000):
        size = len(payload)
        payload = bytes([0x1A, size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + payload
    decoder = decoder_for(BYTES, "protobuf", file=str(proto_file), message="Audit.Entry")
    assert features_of(decoder.decode(ListedRecords([payload, b""]))) == [Cause.MALFORMED, [0]]


@given(requests, st.lists(st.tuples(st.integers(0, 40), st.binary(max_size=3)), max_size=20))
def test_no_bytes_crash_the_decoder_or_harm_a_neighbour(request_type, local_decoder, event, edits):
    whole = request_type(**event).SerializeToString()
    damaged = [whole[:at] + piece + whole[at + len(piece) :] for at, piece in edits]
    records = ListedRecords([*damaged, whole])
    batch = local_decoder.decode(records)
    assert rows_of(batch)[-1:] == rows_of(local_decoder.decode(ListedRecords([whole])))
    for row in set(range(len(batch))) - set(batch.refused):
        assert "service" in json.loads(bytes(local_decoder.event(records, row)))
