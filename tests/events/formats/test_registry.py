import logging
import sys
from base64 import b64encode

import pytest
from confluent_kafka.schema_registry import Schema

from streamscore.errors import UserError
from streamscore.events.batch import Cause
from streamscore.events.formats.format import RegistryUnavailableError
from tests.support.records import ListedRecords, decoder_for, features_of

EVENTS = {"features": ("n",)}
SCHEMA = '{"type": "record", "name": "E", "fields": [{"name": "n", "type": "int"}]}'
SEVEN = b"\0\0\0\0\1\x0e"
UNREGISTERED = b"\0\0\0\0\x63\x0e"


@pytest.fixture(autouse=True)
def registered(registry):
    registry.client().register_schema("events-value", Schema(SCHEMA, "AVRO"))
    registry.requests.clear()


@pytest.mark.parametrize("failure", [401, 403, 404, 429, 500, 503, 200, "hang up"])
def test_an_outage_is_waited_out_and_refuses_nothing(registry, failure):
    def recover():
        registry.failure = None
        return True

    registry.failure = failure
    decoder = decoder_for(EVENTS, "avro", recover, registry=registry.url)
    assert features_of(decoder.decode(ListedRecords([SEVEN]))) == [[7]]
    assert registry.failure is None


def test_a_stop_ends_the_wait_and_the_batch_can_be_decoded_later(registry):
    registry.failure = 503
    decoder = decoder_for(EVENTS, "avro", lambda: False, registry=registry.url)
    with pytest.raises(RegistryUnavailableError, match="HTTP 503"):
        decoder.decode(ListedRecords([SEVEN]))
    registry.failure = None
    assert features_of(decoder.decode(ListedRecords([SEVEN]))) == [[7]]


def test_each_id_is_asked_for_once_and_an_unknown_one_refuses_only_its_events(registry):
    decoder = decoder_for(EVENTS, "avro", registry=registry.url)
    for _ in range(2):
        batch = decoder.decode(ListedRecords([UNREGISTERED, SEVEN] * 2))
        assert features_of(batch) == [Cause.UNKNOWN_SCHEMA, [7]] * 2
    assert batch.refused[0].message == "schema 99: the registry doesn't have it"
    assert len(registry.requests) == 2


def test_a_guid_does_not_block_a_partition_where_the_registry_predates_guids(registry):
    answer = registry.answer
    registry.answer = lambda path, posted: answer(path.replace("guids", "unknown"), posted)
    decoder = decoder_for(EVENTS, "avro", lambda: False, registry=registry.url)
    batch = decoder.decode(ListedRecords([b"\1" * 30, SEVEN]))
    assert features_of(batch) == [Cause.UNKNOWN_SCHEMA, [7]]


def test_a_schema_of_another_format_is_named(registry):
    batch = decoder_for(EVENTS, "protobuf", registry=registry.url).decode(
        ListedRecords([b"\0\0\0\0\1\0"])
    )
    assert "it is AVRO, but kafka.format says protobuf" in batch.refused[0].message


@pytest.mark.parametrize("in_url", [True, False])
def test_a_password_is_sent_but_never_logged(registry, caplog, in_url):
    caplog.set_level(logging.DEBUG)
    registry.failure = 401
    url = registry.url.replace("//", "//ann:hunter%32@") if in_url else registry.url
    properties = {} if in_url else {"basic.auth.user.info": "ann:hunter2"}
    decoder = decoder_for(
        EVENTS, "avro", lambda: False, registry=url, registry_properties=properties
    )
    with pytest.raises(RegistryUnavailableError, match="check the credentials") as raised:
        decoder.decode(ListedRecords([SEVEN]))
    encoded = b64encode(b"ann:hunter2").decode()
    assert registry.requests[0][1] == f"Basic {encoded}"
    assert "HTTP 401" in caplog.text
    for secret in ("hunter", encoded):
        assert secret not in caplog.text + str(raised.value)


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({}, "needs one of kafka.schema.registry and kafka.schema.file"),
        ({"registry": "ann:hunter2@127.0.0.1"}, "must be a URL"),
        ({"registry": "http://ann:hunter/2@127.0.0.1"}, "must be a URL"),
        (
            {"registry": "http://127.0.0.1", "registry_properties": {"pasword": "hunter2"}},
            "pasword",
        ),
    ],
)
def test_a_mistaken_setting_is_named_without_its_secret(schema, message):
    with pytest.raises(UserError, match=message) as raised:
        decoder_for(EVENTS, "avro", **schema)
    assert "hunter" not in str(raised.value)


def test_a_missing_extra_is_named(registry, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastavro", None)
    monkeypatch.delitem(sys.modules, "streamscore.events.formats.avro", raising=False)
    with pytest.raises(UserError, match="its `avro` extra"):
        decoder_for(EVENTS, "avro", registry=registry.url)
