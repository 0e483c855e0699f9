import csv
import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from streamscore.errors import UserError
from tests.events.files.reading import chunks_of, refusals_of, rows_of

FIELDS = {"key": "service", "features": ("src_bytes", "rate")}
CLEAN = "service,src_bytes,rate\nhttp,1200,0.5\nsmtp,7,-12.25\n"
READ = [["http", 1200, 0.5], ["smtp", 7, -12.25]]
BODY = CLEAN.partition("\n")[2]
reusing_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

ORDINARY = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte order mark": "\ufeff" + CLEAN,
    "Excel's Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-16 with no mark, gzipped": gzip.compress(CLEAN.encode("utf-16-le")),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "retyped header": " Service ,SRC BYTES,Rate \n" + BODY,
    "padded cells": 'service, src_bytes, rate\n"http", "1200", 0.5\nsmtp, 7, -12.25\n',
    "empty rows": CLEAN.replace("smtp", "\n,,\nsmtp") + "\n",
    "a line of spaces": CLEAN.replace("smtp", "  \nsmtp"),
    "title": "Traffic, by service\n\n" + CLEAN,
    "title that is a column's name": "Rate\n" + CLEAN,
    "padded title": "Traffic,,\nExported:,today,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "separator after each row": CLEAN.replace("\n", ",\n"),
    "separator after each row but the header": "service,src_bytes,rate\n"
    + BODY.replace("\n", ",\n"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands points": "service;src_bytes;rate\nhttp;1.200,0;0,5\nsmtp;7;-12,25\n",
    "thousands spaces": "service;src_bytes;rate\nhttp;1\u00a0200;0,5\nsmtp;7;-12,25\n",
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "a repeated name, not needed": "x,x,service,src_bytes,rate\n,,http,1200,.5\n,,smtp,7,-12.25",
}


@pytest.mark.parametrize("content", ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_file_reads_as_the_clean_one(saved, content):
    assert rows_of(saved(content), **FIELDS) == READ


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
def test_another_encoding_is_named_as_the_cause_and_read_once_set(saved, encoding):
    name = saved(CLEAN.replace("http", "café").encode(encoding))
    with pytest.raises(UserError, match=r"events.csv is not utf-8 text.*encoding: "):
        rows_of(name, **FIELDS)
    assert rows_of(name, {"encoding": encoding}, **FIELDS)[0] == ["café", 1200, 0.5]


@pytest.mark.parametrize(
    ("cells", "as_point", "as_comma"),
    [(("1,234", "7"), [1234, 7], [1.234, 7]), (("1.234", "1,5"), [1.234, None], [1234, 1.5])],
)
def test_an_ambiguous_number_stops_the_read_until_the_mark_is_set(saved, cells, as_point, as_comma):
    name = saved("id;size\na;{}\nb;{}\n".format(*cells))
    with pytest.raises(UserError, match=rf"`size`, {cells[0]} could be 1234 or.*decimal"):
        rows_of(name, features=("size",))
    for mark, numbers in {".": as_point, ",": as_comma}.items():
        expected = ["refused" if number is None else [number] for number in numbers]
        assert rows_of(name, {"decimal": mark}, features=("size",)) == expected


def test_a_decimal_point_among_decimal_commas_is_refused(saved):
    [refusal] = refusals_of(saved("id;size\na;1,5\nb;2,5\nc;1.50\n"), features=("size",))
    assert refusal.startswith("events.csv, row 4: `size`")
    assert "1.50" in refusal


def test_a_comma_that_comes_late_is_refused_and_never_guessed(saved, small_blocks):
    name = saved("id;size\n" + "a;5\n" * 500 + "b;1,234\n")
    [refusal] = refusals_of(name, features=("size",))
    assert "row 502" in refusal
    assert "files.decimal" in refusal


@pytest.mark.parametrize(
    "spelled",
    ["31/01/2024 09:30", "1/31/2024 9:30 AM", "31.01.2024 09:30:00", "31 Jan 2024 09:30",
     "2024/01/31 09:30:00", "31/Jan/2024:10:30:00 +0100", "20240131093000", "202401310930"],
)  # fmt: skip
def test_other_spellings_of_a_time_are_read(saved, spelled):
    name = saved(f"ts,size\n{spelled},1\n")
    assert rows_of(name, features=("hour(ts)",), time="ts") == [[9, 1706693400]]


@pytest.mark.parametrize(
    ("spelled", "setting"), [("01/02/2024", "%d/%m/%Y"), ("45323", "spreadsheet")]
)
def test_an_ambiguous_time_stops_the_read_until_its_format_is_set(saved, spelled, setting):
    name, fields = saved(f"ts,size\n{spelled},1\n"), {"features": ("size",), "time": "ts"}
    with pytest.raises(UserError, match=f"{spelled} could .*time_format: .?{setting}"):
        rows_of(name, **fields)
    assert rows_of(name, {"time_format": setting}, **fields) == [[1, 1706745600]]


def test_a_date_in_digits_alone_is_never_a_count_of_seconds(saved):
    name = saved("ts,size\n20240201,1\n20240132,2\n")
    assert rows_of(name, features=("size",), time="ts") == [[1, 1706745600], "refused"]


def test_the_header_of_a_second_file_is_refused_and_is_no_category(saved):
    name = saved("\ufeffuser,action\nann,action\n" * 2)
    assert refusals_of(name, categorical=("user", "action")) == [
        "events.csv, row 3: the row repeats the header; give several files as a glob"
    ]


def test_markers_are_absent_in_a_number_but_na_is_a_key(saved):
    name = saved("service,src_bytes,rate\nNA,NA,1\nEU,?,2\n")
    assert "files.missing" in refusals_of(name, **FIELDS)[0]
    assert rows_of(name, {"missing": ("?",)}, **FIELDS) == [["NA", None, 1], ["EU", None, 2]]


def test_a_bad_value_is_reported_with_file_row_and_column(saved, small_blocks):
    name = saved("Title\n\n" + CLEAN + BODY * 100 + '\n"two\nlines",1,2\nhttp,about 5,2\n')
    assert refusals_of(name, **FIELDS) == [
        "events.csv, row 209: `src_bytes`: expected a number, got 'about 5'"
    ]


def test_a_last_row_of_totals_is_refused_unless_total_is_an_ordinary_value(saved):
    totals = "Total,1207,-11.75\n"
    assert rows_of(saved(CLEAN + totals), **FIELDS) == [*READ, "refused"]
    assert not refusals_of(saved(CLEAN + totals * 2), **FIELDS)


def test_ragged_rows_are_refused_in_place_and_lose_no_cell(saved):
    name = saved(CLEAN + "ftp,1\nftp,1,200,3\nssh,4,5\n")
    assert rows_of(name, **FIELDS) == [*READ, "refused", "refused", ["ssh", 4, 5]]
    assert "row 4: the header has 3 cells, but the row has 2" in refusals_of(name, **FIELDS)[0]
    assert chunks_of(name, **FIELDS)[0].rows["rate"][3].as_py() == "200,3"


@pytest.mark.parametrize("after", ["", "\n", "\nftp,1,2\n", '\nftp,1,"2"\nssh,3,4\n'])
def test_an_unclosed_quote_is_named_and_swallows_no_row(saved, after):
    with pytest.raises(UserError, match="row 4: a quoted cell is not closed"):
        rows_of(saved(CLEAN + 'ftp,1,"2' + after), **FIELDS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("src_bytes", "src_byte"), "no column `src_bytes`. Did you mean `src_byte`"),
        (CLEAN.replace("src_bytes", "x"), "no column `src_bytes`. Its columns are `service`, `x`"),
        ("rate,service,src_bytes,rate\n1,a,2,3\n", "columns 1 and 4 could each be `rate`"),
        ("\n" * 60 + CLEAN, "no header in its first 50 lines"),
        ("\n", "events.csv is empty"),
        (b"PK\x03\x04....", "Save it as CSV"),
        (gzip.compress(CLEAN.encode())[:-12], "events.csv can't be read"),
        (b"Obj\x01\x04\xff", "is an Avro container"),
        (b"PAR1 cut short", "events.csv can't be read"),
    ],
)
def test_a_file_that_cannot_be_used_gets_its_cause(saved, content, message):
    with pytest.raises(UserError, match=message):
        rows_of(saved(content), **FIELDS)


@reusing_fixtures
@given(st.lists(st.text('ab,;"\n\r é', max_size=60), min_size=60, max_size=120))
def test_any_quoted_text_survives_the_edges_of_blocks(saved, small_blocks, notes):
    written = io.StringIO()
    csv.writer(written).writerows([("size", "note"), *enumerate(notes)])
    chunks = chunks_of(saved(written.getvalue()), features=("size",))
    assert [note or "" for chunk in chunks for note in chunk.rows["note"].to_pylist()] == notes


@reusing_fixtures
@given(st.binary(max_size=40) | st.text('size,;"\n\r\0 1.{[', max_size=40), st.booleans())
def test_no_bytes_crash_a_reader(saved, content, has_header):
    content = content.encode() if isinstance(content, str) else content
    try:
        chunks = chunks_of(saved(b"size,note\n" * has_header + content), features=("size",))
    except UserError:
        return
    assert all(len(chunk.rows) == len(chunk.batch) for chunk in chunks if chunk.rows.num_columns)
