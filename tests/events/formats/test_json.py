import json

import pytest
from confluent_kafka.schema_registry import header_schema_id_serializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from hypothesis import given
from hypothesis import strategies as st

from streamscore.events.batch import Cause
from streamscore.events.limits import MAX_DEPTH, MAX_EVENT_BYTES
from tests.support.records import ListedRecords, decoder_for, features_of
from tests.support.registry import serialize

DECODER = decoder_for({"features": ("n", "inner.m")})


def between_good_neighbours(*payloads):
    records = ListedRecords([{"n": 1}, *payloads, {"n": 2}])
    first, *rows, last = features_of(DECODER.decode(records))
    assert (first, last) == ([1, None], [2, None])
    return rows


def shown(payload, fields="all", **metadata):
    event = DECODER.event(ListedRecords([payload], **metadata), 0, fields)
    return json.loads(bytes(event).decode(), parse_constant=pytest.fail)


def nested(depth):
    return b'{"n":1,"skipped":' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"


POISON = {
    "tombstone": (None, Cause.TOMBSTONE),
    "empty": (b"", Cause.MALFORMED),
    "cut short": (b'{"n": 1', Cause.MALFORMED),
    "two events": (b'{"n":1}\n{"n":2}', Cause.MALFORMED),
    "an array": (b'[{"n":1}]', Cause.MALFORMED),
    "null": (b"null", Cause.MALFORMED),
    "a bare prefix": (b"\0\0\0\0\1", Cause.MALFORMED),
    "a huge float": (b'{"n":1e999}', Cause.BAD_VALUE),
    "a huge integer": (b'{"n":' + b"9" * 400 + b"}", Cause.BAD_VALUE),
    "a million digits": (b'{"n":' + b"9" * 10**6 + b"}", Cause.BAD_VALUE),
    "just too deep": (nested(MAX_DEPTH + 1), Cause.OVER_LIMIT),
    "only brackets": (b"[" * 10**6, Cause.OVER_LIMIT),
    "too large": (b'{"n":1}' + b" " * MAX_EVENT_BYTES, Cause.OVER_LIMIT),
}


@pytest.mark.parametrize("name", POISON)
def test_poison_is_refused_and_its_neighbours_are_read(name):
    payload, cause = POISON[name]
    assert between_good_neighbours(payload) == [cause]


def test_two_halves_of_an_event_are_not_joined():
    assert between_good_neighbours(b'{"n":[1', b"2]}") == [Cause.MALFORMED] * 2


def test_depth_counts_nesting_not_brackets():
    wide = {"n": 1, "items": [{}] * 1000, "text": '\\"' + "[" * 1000}
    assert between_good_neighbours(nested(MAX_DEPTH), wide) == [[1, None]] * 2


def test_an_empty_poll_is_an_empty_batch():
    decoder = decoder_for({"features": ("n",), "categorical": ("c",), "key": "k", "time": "t"})
    assert len(decoder.decode(ListedRecords([]))) == 0


def test_invalid_utf8_cannot_hide_an_event_or_break_its_alert():
    payload = b'{"n":1,"agent":"a\xffb"}'
    decoder = decoder_for({"features": ("n",), "categorical": ("agent",)})
    assert features_of(decoder.decode(ListedRecords([payload]))) == [[1, "a\ufffdb"]]
    assert between_good_neighbours(payload) == [[1, None]]
    assert shown(payload) == {"n": 1, "agent": "a\ufffdb"}


def test_pythons_bare_nan_and_infinity_are_read_and_embed_as_strict_json():
    event = {"n": float("nan"), "inner": {"m": float("-inf")}, "text": 'a "NaN\\'}
    assert between_good_neighbours(event) == [[None, float("-inf")]]
    assert shown(event) == {"n": None, "inner": {"m": "-Infinity"}, "text": event["text"]}


@pytest.mark.parametrize("first", range(4))
def test_json_schema_payloads_mix_with_bare_ones(registry, first):
    schema = json.dumps({"title": "Event", "type": "object"})
    in_header = {"schema.id.serializer": header_schema_id_serializer}
    payloads = [
        serialize(JSONSerializer(schema, registry.client()), {"n": 5}),
        serialize(JSONSerializer(schema, registry.client(), conf=in_header), {"n": 5}, []),
        b"\1" + bytes(16) + b'{"n":5}',
        b'\xef\xbb\xbf{"n":5}',
    ]
    payloads = payloads[first:] + payloads[:first]
    assert features_of(DECODER.decode(ListedRecords(payloads))) == [[5, None]] * 4
    assert [shown(payload) for payload in payloads] == [{"n": 5}] * 4


def test_an_alert_carries_only_the_listed_fields():
    event = {"n": 1, "user": {"id": 7, "password": "x"}, "cards": ["a", "b"], "body": "secret"}
    fields = ("user.id", "cards[0]", "length(body)", "hour(body)", "missing", "$key")
    assert shown(event, fields, keys=[b"k"]) == {
        "user.id": 7,
        "cards[0]": "a",
        "length(body)": 6,
        "$key": "k",
    }
    assert shown(event, ()) == {}


@pytest.mark.parametrize("number", [b"1e999", b"9" * 5000], ids=["float", "integer"])
def test_a_huge_number_in_a_skipped_field_does_not_break_the_alert(number):
    assert shown(b'{"n":1,"skipped":' + number + b"}", ("n",)) == {"n": 1}


@st.composite
def damaged(draw):
    payload = bytearray(b'{"n":1.5,"inner":{"m":"2"},"skipped":["a\\u00e9\\n",-1e3,{"b":null}]}')
    for _ in range(draw(st.integers(1, 2))):
        start = draw(st.integers(0, len(payload)))
        pieces = st.sampled_from(
            [b'"', b"\\", b"\\ud800", b"{", b"]", b",", b"\xc3", b"\n", b"NaN"]
        )
        payload[start : start + draw(st.integers(0, 2))] = draw(pieces | st.binary(max_size=2))
    return bytes(payload)


@given(st.lists(damaged() | st.binary() | st.none(), min_size=10, max_size=30))
def test_any_bytes_are_read_as_they_are_alone_and_embed_as_valid_json(payloads):
    for payload, row in zip(payloads, between_good_neighbours(*payloads), strict=True):
        assert features_of(DECODER.decode(ListedRecords([payload]))) == [row]
        if isinstance(row, list):
            assert isinstance(shown(payload), dict)
            assert set(shown(payload, ("n",))) <= {"n"}


@pytest.mark.parametrize("first", [b"{}", b"\0\0\0\0\1{}"])
def test_an_event_behind_two_prefixes_is_malformed_whatever_leads_its_batch(first):
    batch = DECODER.decode(ListedRecords([first, b"\0\0\0\0\1" * 2 + b"{}"]))
    assert batch.refused[1].cause == "malformed"


def test_a_large_batch_reads_as_its_records_do_alone():
    decoder = decoder_for({"features": ("n", "length($key)"), "key": "$header.kind", "time": "ts"})
    kinds = [{"n": 1, "ts": 5}, {"n": "2"}, b"{", None, {"n": "x"}, {"n": 3, "ts": "?"}, {}]
    count = 9_001
    values = [kinds[row % 7] for row in range(count)]
    keys = [b"k" * (row % 5) or None for row in range(count)]
    headers = [[("kind", b"%d" % (row % 3))] for row in range(count)]

    def told(batch, row):
        return str((batch.numbers[row], batch.times[row], batch.keys[row], batch.refused.get(row)))

    period = 7 * 5 * 3
    alone = [
        told(decoder.decode(ListedRecords([values[row]], [keys[row]], [headers[row]])), 0)
        for row in range(period)
    ]
    whole = decoder.decode(ListedRecords(values, keys, headers))
    assert [told(whole, row) for row in range(count)] == [alone[n % period] for n in range(count)]
