"""What a raw value means, and that a column of them means the same as each alone."""

from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from math import inf, isnan, nan

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamscore.events import columns
from streamscore.events.loops import expand
from streamscore.events.values import BadValueError, as_length, as_number, as_text, as_time

NEW_YEAR = 1704067200.0


@pytest.mark.parametrize(
    ("value", "number"),
    [(7, 7), (" 7.5 ", 7.5), ("1e3", 1000), (True, 1), ("False", 0), (Decimal("0.1"), 0.1),
     ("-inf", -inf), (timedelta(minutes=1), 60), (np.float32(0.5), 0.5)],
)  # fmt: skip
def test_a_number_is_read_however_it_is_sent(value, number):
    assert as_number(value) == number


@pytest.mark.parametrize("value", [None, "", " ", "null", "NA", "NaN", "-", "\\N", nan])
def test_the_spellings_of_nothing_are_absent_as_numbers_and_times(value):
    assert isnan(as_number(value))
    assert isnan(as_time(value))


@pytest.mark.parametrize("value", ["12 ms", "1,5", "0x10", [1], {"a": 1}, 10**400, date.min])
def test_what_is_not_a_number_is_refused_rather_than_absent(value):
    with pytest.raises(BadValueError, match="expected a number"):
        as_number(value)


@pytest.mark.parametrize(
    "value",
    ["2024-01-01T00:00:00Z", "2024-01-01 00:00:00", "2024-01-01", "2023-12-31t19:00:00-05:00",
     "2024-01-01T00:00:00.000000000+0000", "2024-01-01 00:00:00 UTC", 1704067200, "1704067200.0",
     1704067200_000, 1704067200_000_000, 1704067200_000_000_000, datetime(2024, 1, 1),
     date(2024, 1, 1), np.datetime64("2024-01-01T00:00:00.000000000")],
)  # fmt: skip
def test_every_spelling_of_a_time_is_the_same_moment(value):
    assert as_time(value) == NEW_YEAR


@pytest.mark.parametrize("value", ["yesterday", "2024-02-30", "01/02/2024", inf, 1e300, [1]])
def test_what_is_not_a_time_is_refused(value):
    with pytest.raises(BadValueError, match="expected a time"):
        as_time(value)


@pytest.mark.parametrize(
    ("text", "spellings"),
    [("80", [80, 80.0, "80", "80.00", " 80", b"80", Decimal("8E+1"), np.int16(80)]),
     ("true", [True, "true", "True", np.True_]),
     ("0", [0, -0.0, "-0.0", "0.0"]),
     ("0.00001", [1e-5, "1e-05", "0.000010"]),
     ("\u00e9", ["\u00e9", "e\u0301"]),
     (None, [None, "", "  ", nan])],
)  # fmt: skip
def test_spellings_of_one_key_are_one_text(text, spellings):
    assert set(map(as_text, spellings)) == {text}


@pytest.mark.parametrize("text", ["007", "12345678901234567890123", "1e5", "NA", "1.2.0", "HTTP"])
def test_identifiers_that_resemble_numbers_are_not_damaged(text):
    assert as_text(text) == text


moments = st.datetimes(
    timezones=st.sampled_from([None, UTC, timezone(timedelta(hours=-3, minutes=-30))])
) | st.datetimes(datetime(1960, 1, 1), datetime(2100, 1, 1), timezones=st.sampled_from([None, UTC]))
integers = st.integers(-(2**63), 2**63 - 1) | st.integers(0, 2)
odd_words = ["", " ", "true", "NA", "1_0", "+1", " 2", "1e999", "nan(1)", "20240101", "2024-02-30",
             "2024-01-01T00", "2024-01-01T00:00:00.1234567Z",
             "1969-12-31T23:59:59.9999999Z"]  # fmt: skip
words = st.one_of(
    st.sampled_from(odd_words),
    st.text(max_size=4),
    moments.map(datetime.isoformat),
    (integers | st.floats()).map(str),
)
KINDS = [
    st.booleans(),
    integers,
    st.floats(),
    words,
    moments.map(datetime.isoformat),
    st.datetimes(),
    st.dates(),
    st.decimals(-(10**9), 10**9, places=6),
    st.lists(integers, max_size=2),
]
anything = st.one_of(st.none(), st.just({"a": 1}), st.just((1,)), st.integers(), *KINDS)
READERS = [
    (as_number, lambda column, problems: columns.numbers(column, problems).tolist()),
    (as_time, lambda column, problems: columns.times(column, problems).tolist()),
    (as_length, lambda column, problems: columns.lengths(column).tolist()),
    (as_text, lambda column, problems: expand(columns.texts(column, problems))),
]


def assert_read_as_each_value_alone(column, values):
    for meaning, read in READERS:
        expected, expected_problems, problems = [], {}, {}
        for row, value in enumerate(values):
            try:
                expected.append(meaning(value))
            except BadValueError as error:
                expected.append(meaning(None))
                expected_problems[row] = str(error)
        np.testing.assert_equal(read(column, problems), expected, err_msg=meaning.__name__)
        assert problems == expected_problems


@given(st.lists(anything, max_size=8), st.sampled_from([1, 20]))
def test_a_mixed_list_reads_as_each_value_alone(values, repeats):
    assert_read_as_each_value_alone(values * repeats, values * repeats)


@pytest.mark.parametrize("kind", KINDS)
@given(data=st.data())
def test_a_typed_column_reads_as_each_value_alone(kind, data):
    values = data.draw(st.lists(st.none() | kind, max_size=4)) * 17
    assert_read_as_each_value_alone(values, values)
    assert_read_as_each_value_alone(pa.array(values), pa.array(values).to_pylist())


@pytest.mark.parametrize("word", odd_words)
def test_arrow_accepts_no_spelling_that_python_reads_otherwise(word):
    assert_read_as_each_value_alone(pa.array([word] * 20), [word] * 20)


def test_chunked_and_dictionary_encoded_columns_read_as_plain_ones():
    values = ["80", None, "80.0", "x"]
    chunk = pa.array(values).dictionary_encode()
    assert_read_as_each_value_alone(pa.chunked_array([chunk, chunk]), values * 2)
    assert_read_as_each_value_alone(pa.array(values, pa.string_view()), values)


def test_true_and_one_stay_apart_whichever_comes_first():
    for values in ([True, 1, 1.0], [1, True], [True], [1]):
        expected = ["true" if value is True else "1" for value in values]
        assert expand(columns.texts(values, {})) == expected
