import csv
import gzip
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from streamscore.config.events import EventsConfig
from streamscore.errors import UserError
from streamscore.events.outputs.writing import open_output
from streamscore.events.sources import read_batches

SIZE = EventsConfig(features=("size",))


def rewritten(data, name):
    """Write the data again, with twice its size as `rank`."""
    with open_output(name) as output:
        for chunk in read_batches(data, SIZE):
            output.write(chunk, {"rank": chunk.batch.numbers[:, 0] * 2})
    return Path(name)


def cells_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_cells_come_back_as_they_were_spelled(saved):
    name = saved('size,id,id,note\n1.50,007,1e3,"a ""b"",\nc"\n,x,, café \n')
    assert rewritten(name, "out.csv").read_text() == (
        'size,id,id,note,rank\n1.50,007,1e3,"a ""b"",\nc",3\n,x,, café ,\n'
    )


def test_formulas_are_defused_in_csv_and_numbers_are_not(saved):
    formulas = ["=1+1", "+SUM(A1)", "-2+3", "@x", "\t=1"]
    others = ["-5", "-1.5e-3", "+44", "-1,5", "-", "a=b", "a;=1"]
    data = {"size": [1] * 12, "=name": formulas + others}
    written = rewritten(data, "out.csv")
    assert [row[1] for row in cells_of(written)] == [
        "'=name",
        *(f"'{f}" for f in formulas),
        *others,
    ]
    assert '"a;=1"' in written.read_text()
    assert pq.read_table(rewritten(data, "out.parquet"))["=name"].to_pylist() == data["=name"]


def test_an_input_column_with_an_added_name_moves_aside(saved):
    expected = {"size": 1, "input_input_rank": "high", "input_rank": "low", "rank": 2}
    name = saved('{"size": 1, "rank": "high", "input_rank": "low"}\n', "in.jsonl")
    assert json.loads(rewritten(name, "out.jsonl").read_text()) == expected
    assert pq.read_table(rewritten(name, "out.parquet")).to_pylist() == [expected]


def test_json_values_pass_through_to_the_letter_and_a_broken_line_is_kept(saved):
    name = saved('{"size":1.10,"id":123456789012345678901234567890}\n{"size":\n', "in.jsonl")
    assert rewritten(name, "out.jsonl").read_text().splitlines() == [
        '{"size":1.10,"id":123456789012345678901234567890,"rank":2.2}',
        '{"unread":"{\\"size\\":","rank":null}',
    ]


def test_a_line_with_a_bare_nan_keeps_its_fields(saved):
    name = saved('{"size": 1, "rate": NaN}\n', "in.jsonl")
    assert cells_of(rewritten(name, "out.csv")) == [["size", "rate", "rank"], ["1", "", "2"]]


def test_a_json_field_that_appears_or_changes_type_late_has_its_column(saved, small_blocks):
    last = '{"size": 0.5, "code": "x", "tags": ["a"]}\n'
    name = saved('{"size": 1, "code": 5}\n' * 200 + last, "in.jsonl")
    header, first, *_, final = cells_of(rewritten(name, "out.csv"))
    assert (header, first) == (["size", "code", "tags", "rank"], ["1", "5", "", "2"])
    assert final == ["0.5", "x", '["a"]', "1"]
    assert pq.read_table(rewritten(name, "out.parquet"))["size"].type == pa.float64()


def test_a_long_json_integer_beside_fractions_keeps_its_digits(saved, small_blocks):
    name = saved(
        '{"size": 1, "id": 9007199254740993}\n' * 200 + '{"size": 1, "id": 0.5}', "in.jsonl"
    )
    assert {row[1] for row in cells_of(rewritten(name, "out.csv"))[1:]} == {
        "9007199254740993",
        "0.5",
    }


def test_parquet_keeps_its_types_and_nested_values_become_json_in_csv(saved):
    table = pa.table(
        {"size": pa.array([1], pa.int8()), "peer": [{"ports": [80]}], "raw": [b"\xff"]}
    )
    pq.write_table(table, "in.parquet")
    assert pq.read_table(rewritten("in.parquet", "out.parquet")).drop(["rank"]).equals(table)
    assert cells_of(rewritten("in.parquet", "out.csv"))[1] == ["1", '{"ports":[80]}', "/w==", "2"]


def test_the_name_chooses_tabs_and_compression(saved):
    written = rewritten(saved("size,note\n1,a b\n"), "out.TSV.gz")
    assert gzip.decompress(written.read_bytes()) == b"size\tnote\trank\n1\ta b\t2\n"
    with pytest.raises(UserError, match=r"Can't write \.xlsx"):
        rewritten("events.csv", "out.xlsx")


def test_a_header_without_rows_gives_a_header(saved):
    assert rewritten(saved("size\n"), "out.csv").read_text() == "size,rank\n"


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_only_the_kept_rows_are_written(saved, name):
    with open_output(name) as output:
        for chunk in read_batches({"size": [1, 2, 3]}, SIZE):
            output.write(chunk, {}, keep=np.array([True, False, True]))
    assert [digit for digit in Path(name).read_text() if digit.isdigit()] == ["1", "3"]


@pytest.mark.parametrize(("data", "target"), [("b.csv", "link.csv"), ("?.csv", "b.csv")])
def test_an_input_is_never_overwritten(saved, data, target):
    saved("size\n1\n", "a.csv")
    Path("link.csv").symlink_to(saved("size\n2\n", "b.csv"))
    with pytest.raises(UserError, match="is also the input"):
        rewritten(data, target)
    assert Path("b.csv").read_text() == "size\n2\n"


def test_a_failure_leaves_the_earlier_output_and_no_scraps(saved, small_blocks):
    name = saved("size\n" + "1\n" * 500 + '"2\n')
    saved("earlier", "out.csv")
    with pytest.raises(UserError, match="not closed"):
        rewritten(name, "out.csv")
    assert Path("out.csv").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["events.csv", "out.csv"]


def test_a_missing_folder_is_named(saved):
    with pytest.raises(UserError, match=r"nowhere/out\.csv can't be written"):
        rewritten({"size": [1]}, "nowhere/out.csv")
