from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import GaussianNB

from tests.curation.examples import blobs, curate


@pytest.fixture(scope="module")
def overlapping():
    data = blobs({"a": 600, "b": 400}, gap=1.5)
    return data["kind"], curate(data)


def test_bands_give_equally_many_rows_and_a_fifth_of_each_class(overlapping):
    kinds, curation = overlapping
    upper = ["1.0-0.9", "0.9-0.8", "0.8-0.7", "0.7-0.6", "0.6-0.5"]
    for kind, each in {"a": 24, "b": 16}.items():
        chosen = curation.band[curation.selected & (kinds == kind)]
        assert Counter(chosen) == dict.fromkeys(upper, each)


def test_thin_bands_give_all_their_rows_and_the_others_make_up_the_share():
    curation = curate(blobs({"a": 300, "b": 300}, gap=5))
    thin = (curation.typicality >= 0.5) & (curation.typicality < 0.8)
    assert thin.any()
    assert curation.selected[thin].all()
    assert [each.selected for each in curation.summary] == [60, 60]


def test_most_and_least_take_the_two_ends_of_each_ranking(overlapping):
    kinds, curation = overlapping
    ranks = curation.class_rank[kinds == "b"]
    assert sorted(ranks[curation.select("most", 0.1)[kinds == "b"]]) == list(range(1, 41))
    assert sorted(ranks[curation.select("least", 0.1)[kinds == "b"]]) == list(range(361, 401))


def test_inliers_are_all_but_the_outliers(overlapping):
    _, curation = overlapping
    assert curation.outlier.any()
    assert np.array_equal(curation.select("inliers"), ~curation.outlier)


def test_a_rare_class_that_the_classifier_never_predicts_is_not_thrown_out():
    curation = curate(blobs({"common": 500, "rare": 10}, gap=0))
    rare = curation.summary[1]
    assert rare.bands == (0, 0, 0, 0, 0, 10)
    assert rare.selected == 5
    assert (rare.borderline, rare.outliers) == (10, 0)


@given(
    sizes=st.lists(st.integers(1, 30), max_size=3),
    gap=st.sampled_from([0, 1, 9]),
    how=st.sampled_from(["bands", "most", "least", "inliers"]),
    share=st.floats(0.001, 1),
    judge=st.sampled_from([{"classifier": GaussianNB()}, {"method": "similarity"}]),
)
def test_no_class_is_ever_emptied(sizes, gap, how, share, judge):
    data = blobs({f"c{number}": size for number, size in enumerate([40, 2, *sizes])}, gap)
    curation = curate(data, select=how, share=share, **judge)
    assert set(data["kind"][curation.selected]) == set(data["kind"])
