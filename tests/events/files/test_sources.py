import json
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from streamscore.config import parse_config
from streamscore.config.events import EventsConfig
from streamscore.errors import UserError
from streamscore.events.sources import read_batches, source_for
from tests.events.files.reading import chunks_of, refusals_of, rows_of

NESTED = [
    {"http": {"bytes": 5, "peer.port": 80}, "at": [1.5, 2.5], "hops": [{"ms": 3}]},
    {"http": None, "at": [4.0], "hops": []},
]
NESTED_FIELDS = {
    "key": "http.peer.port",
    "features": ("http.bytes", "at[-1]", "length(at)", "hops[0].ms"),
}
FRAMES = {
    "pandas": lambda table: table.to_pandas(),
    "pandas on Arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_arrow,
    "Arrow": lambda table: table,
    "Arrow from polars": lambda table: pa.table(pl.from_arrow(table)),
    "dict of Arrow": lambda table: dict(zip(table.column_names, table.columns, strict=True)),
    "dict of lists": pa.Table.to_pydict,
    "list of dicts": pa.Table.to_pylist,
}
each_frame = pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
few_and_many = pytest.mark.parametrize("copies", [1, 20])


@each_frame
@few_and_many
def test_structs_and_lists_are_walked_in_any_frame(frame, copies):
    read = rows_of(frame(pa.Table.from_pylist(NESTED * copies)), **NESTED_FIELDS)
    assert read == [["80", 5, 2.5, 2, 3], [None, None, 4, 1, None]] * copies


@each_frame
@few_and_many
def test_categorical_nullable_decimal_and_zoned_columns_keep_their_meaning(frame, copies):
    noon = datetime(2024, 1, 1, 13, tzinfo=timezone(timedelta(hours=1)))
    table = pa.table(
        {
            "port": pa.array(["80", None] * copies).dictionary_encode(),
            "count": pa.array([None, 3] * copies, pa.int16()),
            "price": pa.array([Decimal("0.10"), None] * copies),
            "ok": [True, None] * copies,
            "ts": pa.array([noon, None] * copies, pa.timestamp("ns", "Europe/Paris")),
        }
    )
    features = ("count", "price", "hour(ts)")
    read = rows_of(frame(table), key="port", features=features, categorical=("ok",), time="ts")
    assert read == [["80", None, 0.1, 12, "true", 1704110400], [None, 3, *[None] * 4]] * copies


@few_and_many
def test_a_pandas_index_and_mixed_objects_are_read(copies):
    frame = pd.DataFrame(
        {"port": [80, "80", 80.0] * copies, 7: pd.array([1, None, 2] * copies, "Int64")},
        index=pd.DatetimeIndex(["2024-01-01"] * 3 * copies, name="ts"),
    )
    read = rows_of(frame, key="port", features=("7", "weekday(ts)"))
    assert read == [["80", 1, 0], ["80", None, 0], ["80", 2, 0]] * copies


@pytest.mark.parametrize("rows", [1, 20])
def test_a_long_id_beside_floats_stays_exact(rows):
    frame = pd.DataFrame({"id": [2**60 + 1] * rows, "size": 0.5})
    assert rows_of(frame, key="id", features=("size",))[0] == [str(2**60 + 1), 0.5]


def test_a_long_frame_is_read_in_order_and_its_rows_are_counted_from_zero():
    sizes = np.arange(150_000.0)
    sizes[140_000] = np.nan
    chunks = chunks_of({"size": sizes}, features=("size",))
    assert len(chunks) > 1
    np.testing.assert_array_equal(np.concatenate([c.batch.numbers[:, 0] for c in chunks]), sizes)
    assert refusals_of({"size": sizes}, features=("size",))[0].startswith("the data, row 140000:")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"size": 3}, r"Put a single event in a list"),
        ({"size": [1, 2], "rate": [1]}, "`size` has 2, `rate` has 1"),
        (np.zeros((3, 2)), "no named columns"),
        (pl.LazyFrame({"size": [1]}), r"collect\(\)"),
        ("nowhere/*.csv", r"no file named nowhere/\*.csv"),
    ],
)
def test_data_of_the_wrong_shape_gets_advice(data, message):
    with pytest.raises(UserError, match=message):
        rows_of(data, features=("size",))


def test_a_struct_that_lacks_a_member_suggests_the_near_miss():
    with pytest.raises(UserError, match=r"`http` has no column `byte`\. Did you mean `bytes`"):
        rows_of(pa.Table.from_pylist(NESTED), features=("http.byte",))


def test_a_glob_reads_files_of_any_format_in_the_order_of_their_names(saved):
    saved("rate;size\n0;2\n", "day2.csv")
    saved('{"size": 1}\n', "day1.log")
    pq.write_table(pa.table({"size": [3]}), "day3.parquet")
    saved("", "_SUCCESS")
    assert rows_of("day*", features=("size",)) == rows_of(".", features=("size",))
    assert rows_of("day*", features=("size",)) == [[1], [2], [3]]


def test_a_folder_is_read_with_its_subfolders_but_not_its_bookkeeping(saved, tmp_path):
    for folder in ("day=2", "_delta_log"):
        (tmp_path / folder).mkdir()
    saved("size\n1\n", "day=1.csv")
    saved("size\n2\n", "day=2/part.csv")
    saved('{"size": 9}\n', "_delta_log/0.json")
    assert rows_of(".", features=("size",)) == [[1], [2]]


def test_parquet_can_skip_the_columns_that_no_field_needs(tmp_path):
    row = {"Src Bytes": 1, "body": "...", "a.b": 2, "a": {"b": 9, "c": 3}, "label": "x"}
    path, events = tmp_path / "e.parquet", EventsConfig(features=("src_bytes", "a.b", "a.c"))
    pq.write_table(pa.Table.from_pylist([row]), path)
    [chunk] = read_batches(path, events, also=("label",), whole_rows=False)
    assert (chunk.batch.numbers.tolist(), chunk.also["label"][0]) == ([[1, 2, 3]], "x")
    assert set(row) - set(chunk.rows.column_names) == {"body"}
    with pytest.raises(UserError, match="Did you mean `body`"):
        next(read_batches(path, EventsConfig(features=("bod",)), whole_rows=False))


def test_a_name_that_looks_like_a_glob_or_a_query_is_just_a_name(saved):
    name = saved('"a\'); --"\n1\n', "it's [1].csv")
    assert rows_of(name, features=("a'); --",)) == [[1]]


def test_json_lines_skip_blank_lines_and_refuse_broken_ones_in_place(saved, small_blocks):
    name = saved('\ufeff{"size": 1}\r\n' + "\n" * 300 + '{"size": \n[1]\n{"size": "2"}', "e.jsonl")
    assert rows_of(name, features=("size",)) == [[1], "refused", "refused", [2]]
    assert refusals_of(name, features=("size",))[0].startswith("e.jsonl, line 302: not valid JSON")


def test_json_lines_from_a_powershell_redirect_need_no_setting(saved):
    name = saved('{"size": 1, "city": "Köln"}\r\n'.encode("utf-16"), "e.jsonl")
    assert rows_of(name, key="city", features=("size",)) == [["Köln", 1]]


def test_a_json_array_is_read_and_an_indented_object_gets_advice(saved):
    array = saved(json.dumps(NESTED, indent=2), "array.json")
    assert rows_of(array, **NESTED_FIELDS) == rows_of(NESTED, **NESTED_FIELDS)
    with pytest.raises(UserError, match=r"indented JSON.*jq -c"):
        rows_of(saved(json.dumps({"events": NESTED}, indent=2), "object.json"), **NESTED_FIELDS)


def test_a_label_is_read_beside_the_features(saved):
    name = saved("size,Label\n1,1.0\n2,\n")
    [chunk] = read_batches(name, EventsConfig(features=("size",)), also=("label",))
    assert [chunk.also["label"][row] for row in range(2)] == ["1", None]


def test_payloads_spell_a_spreadsheet_as_the_stream_expects(saved):
    name = saved("Size ;ts;note\n1,5;31.01.2024;007\n")
    [chunk] = chunks_of(name, features=("size",), time="ts")
    assert json.loads(chunk.payloads()[0]) == {
        "size": 1.5,
        "ts": "2024-01-31T00:00:00",
        "note": "007",
    }


def test_a_ragged_row_is_no_event_on_the_stream_either(saved):
    [chunk] = chunks_of(saved("size,note\n1,a\n2,b,c\n"), features=("size",))
    assert list(map(json.loads, chunk.payloads())) == [{"size": 1, "note": "a"}, ["2", "b,c"]]


def test_since_takes_an_age_and_until_a_time():
    config = parse_config({"kafka": {}})
    span = source_for("kafka:logins", config, "60h", "2999-01-01T00:00Z")
    age = datetime.now(UTC) - datetime.fromtimestamp(span.since_ms / 1000, UTC)
    assert (span.topic, age.days, span.until_ms) == ("logins", 2, 32472144000000)


@pytest.mark.parametrize(
    ("data", "since", "until", "message"),
    [
        ("kafka:t", "7", None, "`7` is not a time"),
        ("kafka:t", "last week", None, "is not a time"),
        ("kafka:t", "1d", "2d", "not earlier than"),
        ("events.csv", "1d", None, "only to a topic"),
    ],
)
def test_a_range_that_makes_no_sense_is_refused(data, since, until, message):
    with pytest.raises(UserError, match=message):
        source_for(data, parse_config({"kafka": {}}), since, until)
