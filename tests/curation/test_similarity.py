import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.curation.examples import blobs, curate

ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "x": st.integers(-50, 50),
            "y": st.none() | st.integers(0, 3),
            "colour": st.sampled_from(["red", "blue", None]),
            "kind": st.sampled_from("ab"),
        }
    ),
    max_size=20,
)
ANCHORS = [
    {"x": -50, "y": 0, "colour": "red", "kind": "a"},
    {"x": 50, "y": 3, "colour": "red", "kind": "a"},
    *[{"x": 0, "y": 1, "colour": "blue", "kind": "b"}] * 2,
]


def pair_similarity(one, other):
    def difference(name, measure):
        return 0.5 if None in (one[name], other[name]) else measure(one[name], other[name])

    return 1 - np.mean(
        [
            difference("x", lambda a, b: abs(a - b) / 100),
            difference("y", lambda a, b: abs(a - b) / 3),
            difference("colour", lambda a, b: a != b),
        ]
    )


@given(ROWS)
def test_similarity_equals_the_average_over_every_pair(rows):
    rows = [dict(row) for row in ANCHORS + rows]
    expected = [
        np.mean([pair_similarity(r, o) for o in rows if o is not r and o["kind"] == r["kind"]])
        for r in rows
    ]
    curation = curate(rows, categorical=["colour"], method="similarity")
    assert curation.typicality == pytest.approx(expected)


def test_the_rows_least_like_their_class_are_its_outliers():
    data = blobs({"a": 40, "b": 40})
    data["y"][[1, 2, 41, 42]] = 30
    assert np.flatnonzero(curate(data, method="similarity").outlier).tolist() == [1, 2, 41, 42]


def test_an_infinite_value_counts_as_the_largest_and_spoils_no_other_row():
    data = blobs({"a": 20, "b": 20})
    data["x"][0] = data["x"].max()
    expected = curate(data, method="similarity").typicality
    data["x"][0] = np.inf
    assert curate(data, method="similarity").typicality == pytest.approx(expected)


def test_agreement_is_the_rank_correlation_within_a_class():
    curation = curate(blobs({"a": 50, "b": 50}, gap=2))
    ranks = [
        scores[:50].argsort().argsort() for scores in (curation.typicality, curation.similarity)
    ]
    assert curation.summary[0].agreement == pytest.approx(np.corrcoef(ranks)[0, 1])
