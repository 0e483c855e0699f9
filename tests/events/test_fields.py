"""Field names, keys and absent values, through dicts and JSON alike."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamscore.config import parse_config
from streamscore.config.events import EventsConfig
from streamscore.errors import UserError
from streamscore.events.batch import Cause
from streamscore.events.dicts import DictReader, RefusedError
from streamscore.events.fields import field_name, parse_field
from tests.support.records import ListedRecords, decoder_for, rows_of


def read(events, **settings):
    """A batch's rows, checked to be the same from JSON, from dicts and from each dict alone."""
    config = EventsConfig(**settings)
    reader = DictReader(config)
    rows = rows_of(reader.batch(events))
    assert rows_of(decoder_for(config).decode(ListedRecords(events))) == rows
    for event, row in zip(events, rows, strict=True):
        try:
            key, numbers, categories = reader.one(event)
        except RefusedError as error:
            assert error.refusal.cause == row
        else:
            assert (key, [None if n != n else n for n in numbers] + list(categories)) == row[:2]
    return rows


@pytest.mark.parametrize(
    ("field", "event", "number"),
    [
        ("a.b.c", {"a": {"b": {"c": 1}}}, 1),
        ("id.orig_p", {"id.orig_p": 2, "id": "C1"}, 2),
        ("zones.example.org.hits", {"zones": {"example.org": {"hits": 3}}}, 3),
        ("a.b", {"a": {"b": 0}, "a.b": 4}, 4),
        ("a.b", {"a": {"b": 5}, "a.b": None}, 5),
        ("point[2]", {"point": [0, 0, 6]}, 6),
        ("hops[-1].ms", {"hops": [{"ms": 0}, {"ms": 7}]}, 7),
        ("grid[0][1]", {"grid": [[0, 8]]}, 8),
        ("point[0]", {"point[0]": 9}, 9),
        ("length(answers)", {"answers": []}, 0),
        ("length(query)", {"query": "héllo"}, 5),
        ("length(tags)", {"tags": {"a": 1, "b": 2}}, 2),
        ("hour(ts)", {"ts": "2024-01-07T01:30:00+02:00"}, 23),
        ("weekday(ts)", {"ts": "2024-01-07T12:00:00Z"}, 6),
        ("weekday(ts)", {"ts": 1704067200000}, 0),
        ("`length(cm)`", {"length(cm)": 10}, 10),
        ('size "é\\', {'size "é\\': 11}, 11),
        ("größe.", {"größe.": 12}, 12),
    ],
)
def test_a_field_name_finds_its_value(field, event, number):
    assert read([event], features=(field,)) == [((), [number], None)]


@pytest.mark.parametrize("parent", [None, 5, "text", [], [1], {}, {"b": None}, {"b": ""}])
def test_a_path_that_leads_nowhere_is_absent(parent):
    rows = read([{"n": 1, "a": parent}], features=("n", "a.b"), categorical=("a.c[3]",))
    assert rows == [((), [1, None, None], None)]


def test_a_numpy_array_in_a_dict_has_elements_and_a_length():
    reader = DictReader(EventsConfig(features=("at[1]", "at[2]", "length(at)")))
    assert rows_of(reader.batch([{"at": np.array([4, 5])}])) == [((), [5, None, 2], None)]


def test_an_event_with_none_of_the_features_is_refused_but_one_category_is_enough():
    rows = read([{"k": "a"}, {"c": "x"}], key="k", features=("n",), categorical=("c",))
    assert rows == [Cause.NO_FEATURES, ((None,), [None, "x"], None)]


@pytest.mark.parametrize("retyped", [{"n": "12 ms"}, {"c": ["x"]}, {"ts": "noon"}])
def test_a_retyped_field_is_named_in_the_refusal(retyped):
    decoder = decoder_for({"features": ("n",), "categorical": ("c",), "time": "ts"})
    good = {"n": 1, "c": "x", "ts": 5}
    batch = decoder.decode(ListedRecords([good, good | retyped, good]))
    assert [(row, r.cause, r.field) for row, r in batch.refused.items()] == [
        (1, Cause.BAD_VALUE, *retyped)
    ]


def test_no_event_is_refused_for_its_key():
    keys = [80, 80.0, "80", True, 1, "007", None, {"odd": 1}, "x" * 10_000]
    rows = read([{"k": key, "n": 1} for key in keys], key="k", features=("n",))
    assert [key for (key,), *_ in rows] == [*["80"] * 3, "true", "1", "007", None, None, keys[-1]]


def test_groups_merge_values_and_the_rest_but_leave_an_absent_key_absent():
    events = [{"proto": "tcp", "port": port, "n": 1} for port in (80, "443.0", 22, 25, None)]
    groups = {"port": {"web": ("80", 443), "22": (22,), "other": "*"}}
    rows = read(events, key=("proto", "port"), groups=groups, features=("n",))
    assert [key[1] for key, *_ in rows] == ["web", "web", "22", "other", None]


def test_a_batch_lists_each_key_once():
    events = [{"k": key, "n": 1} for key in (80, "80", "a", "b")]
    config = EventsConfig(key="k", groups={"k": {"ab": ("a", "b")}}, features=("n",))
    assert list(DictReader(config).batch(events).keys.values) == [("80",), ("ab",)]


def test_the_key_may_be_the_kafka_key_and_a_header():
    decoder = decoder_for({"key": ("$key", "$header.tenant"), "features": ("n",)})
    headers = [[("tenant", b"old"), ("tenant", b"acme")], [("tenant", None)], []]
    batch = decoder.decode(ListedRecords([{"n": 1}] * 3, [b"80", b"\xff", None], headers))
    assert [key for key, *_ in rows_of(batch)] == [("80", "acme"), ("\\xff", None), (None, None)]


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ({"key": "k"}, "at least one field"),
        ({"features": ["a"], "categorical": ["a"]}, "`a` is listed twice"),
        ({"features": [f"f{n}" for n in range(10_001)]}, "limit of 10,000"),
        ({"features": ["a"], "groups": {"k": {"x": "*"}}}, "not a field of `key`"),
        ({"features": ["a"], "key": "k", "groups": {"k": {"x": "*", "y": "*"}}}, "Only one group"),
        (
            {"features": ["a"], "key": "k", "groups": {"k": {"x": [1], "y": ["1"]}}},
            "also be in `y`",
        ),
    ],
)
def test_a_contradictory_config_is_refused_with_its_cause(events, message):
    with pytest.raises(UserError, match=message):
        DictReader(parse_config({"events": events}).events)


@given(st.text("ab`()lengthour", min_size=1) | st.just("hour(x)"))
def test_any_column_can_be_named(column):
    assert parse_field(field_name(column))[1:] == (column, None)


scalars = st.sampled_from([None, True, 1, 0, 2.5, "3", "x", "", "2024-01-01T05:00:00Z"])
names = st.sampled_from(["a", "b", "a.b", "b.a", "a[0]"])
trees = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner), max_leaves=6
)
paths = st.sampled_from(["a", "b", "a.b", "a.b.a", "a[0]", "a[0].b", "b.a[-1]", "b.a.b"])
fields = st.builds(str.format, st.sampled_from(["{}", "{}", "length({})", "hour({})"]), paths)


@given(
    st.lists(st.dictionaries(names, trees)), st.lists(fields, min_size=3, max_size=3, unique=True)
)
def test_any_events_read_the_same_by_every_route(events, chosen):
    read(events, features=(chosen[0],), categorical=(chosen[1],), key=chosen[2])
