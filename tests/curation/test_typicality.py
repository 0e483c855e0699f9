import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from streamscore.errors import UserError
from tests.curation.examples import blobs, curate


@pytest.mark.parametrize("outputs", ["one", "per_class"])
def test_swapped_labels_are_the_outliers_and_rank_last(outputs):
    data = blobs({"a": 100, "b": 100}, gap=8)
    data["kind"][[3, 150]] = "b", "a"
    curation = curate(data, outputs=outputs)
    assert np.flatnonzero(curation.verdict == "outlier").tolist() == [3, 150]
    assert curation.class_rank[[3, 150]].tolist() == [100, 100]
    assert curation.likeliest[[3, 150]].tolist() == ["a", "b"]
    assert not curation.selected[[3, 150]].any()


def test_one_and_two_output_neurons_are_different_networks_that_agree():
    data = blobs({"a": 100, "b": 100}, gap=2)
    one, two = (curate(data, outputs=outputs).typicality for outputs in ("one", "per_class"))
    assert not np.allclose(one, two)
    assert np.corrcoef(one, two)[0, 1] > 0.95


def test_prototypes_are_the_most_typical_twentieth_of_each_class():
    data = blobs({"a": 100, "b": 60, "c": 40}, gap=3)
    curation = curate(data)
    assert [each.prototypes for each in curation.summary] == [5, 3, 2]
    for kind in "abc":
        own, prototype = data["kind"] == kind, curation.verdict == "prototype"
        typicality = curation.typicality
        assert typicality[own & prototype].min() >= typicality[own & ~prototype].max()


def test_classes_that_no_line_parts_are_learned():
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 400))
    curation = curate({"x": x, "y": y, "kind": x * y > 0})
    assert np.mean(curation.typicality > 0.5) > 0.93


def test_a_memorising_classifier_hides_a_wrong_label_only_in_sample():
    data = blobs({"a": 50, "b": 50}, gap=10)
    data["kind"][0] = "b"
    memoriser = KNeighborsClassifier(1)
    assert curate(data, classifier=memoriser).typicality[0] == 0
    assert curate(data, classifier=memoriser, in_sample=True).typicality[0] == 1
    assert not hasattr(memoriser, "classes_")


def test_an_output_at_the_boundary_is_half_typical_of_either_class():
    data, base_rate = blobs({"no": 80, "yes": 20}), DummyClassifier()
    assert curate(data, classifier=base_rate).typicality == pytest.approx([0.8] * 80 + [0.2] * 20)
    assert curate(data, classifier=base_rate, boundary=0.2).typicality == pytest.approx(0.5)


def test_text_gaps_and_wild_numbers_work_together():
    random = np.random.default_rng(0)
    data = blobs({"a": 100, "b": 100}, gap=0)
    data["colour"] = np.where(data["kind"] == "a", "red", "blue").astype(object)
    data["colour"][7] = "blue"
    data["colour"][10:14] = None
    data["x"][random.random(200) < 0.3] = np.nan
    data["y"][[20, 21]] = 1.7e308, -1.7e308
    data["same"] = [4] * 200
    data["tiny"] = [0, 1e-300] * 99 + [1e300, 0]
    curation = curate(data, features=["x", "y", "same", "tiny"], categorical=["colour"])
    assert np.isfinite([curation.typicality, curation.similarity]).all()
    assert curation.verdict[7] == "outlier"


def test_the_key_helps_to_tell_classes_apart():
    data = blobs({"a": 50, "b": 50}, gap=0)
    data["site"] = np.where(data["kind"] == "a", "north", "south")
    assert curate(data, key="site").typicality.min() > 0.7


@pytest.mark.parametrize(
    "fields",
    [
        {"features": ["x", "y", "kind"]},
        {"features": ["x", "y", "length(kind)"]},
        {"categorical": ["`kind`"]},
        {"key": "kind"},
    ],
)
def test_a_label_listed_among_the_fields_is_not_used_as_a_feature(fields):
    data = blobs({"a": 30, "bbb": 30}, gap=1)
    listed, clean = curate(data, **fields), curate(data)
    assert np.array_equal(listed.typicality, clean.typicality)
    assert np.array_equal(listed.similarity, clean.similarity)


def test_a_row_without_a_label_is_left_alone_and_a_class_of_one_is_kept():
    data = blobs({"a": 30, "b": 30, "only": 1, "pair": 2})
    data["kind"][0] = None
    curation = curate(data)
    assert curation.verdict[[0, 60]].tolist() == ["unlabelled", "sole"]
    assert curation.selected[[0, 60]].tolist() == [False, True]
    assert np.flatnonzero(np.isnan(curation.typicality)).tolist() == [0, 60]
    assert curation.selected[61:].any()
    assert [each.rows for each in curation.summary] == [29, 30, 1, 2]


def test_rows_beyond_those_learned_from_are_judged_too():
    data = blobs({"a": 20_000, "b": 20_000, "rare": 20}, gap=12)
    data["kind"][19_000] = "b"
    curation = curate(data, training_rows=500, folds=2)
    assert np.flatnonzero(curation.outlier).tolist() == [19_000]


def test_the_seed_decides_the_result():
    data = blobs({"a": 30, "b": 30}, gap=1)
    first, again, other = (curate(data, seed=seed).typicality for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("sizes", "settings", "complaint"),
    [
        ({"a": 9, "b": 1}, {}, "two classes of two or more rows"),
        ({"a": 9, "b": 9}, {"label": "knid"}, "knid"),
        ({"a": 150, "b": 150}, {"label": "x"}, "300 different values"),
        ({"a": 9, "b": 9}, {"features": ["kind"]}, "only feature"),
        ({"a": 9, "b": 9}, {"features": ["x", "z"]}, "`z`"),
        ({"a": 9, "b": 9, "c": 9}, {"boundary": 0.3}, "is for two classes"),
        ({"a": 9, "b": 9, "c": 9}, {"outputs": "one"}, "is for two classes"),
        ({"a": 9, "b": 9}, {"classifier": LinearSVC()}, "gives no probabilities"),
        ({"a": 9, "b": 9}, {"classifier": DummyClassifier(), "label": None}, "needs a `label`"),
        ({"a": 9, "b": 9}, {"shar": 0.1}, "Did you mean `share`"),
        ({"a": 9, "b": 9}, {"label": ["a", "b"]}, "name of a column"),
        ({"a": 0}, {}, "no rows"),
    ],
)
def test_a_mistake_names_its_cause(sizes, settings, complaint):
    with pytest.raises(UserError, match=complaint):
        curate(blobs(sizes), **settings)


@pytest.mark.parametrize(
    "fields", [{"features": ["x", "typo"]}, {"key": "typo"}, {"label": "typo"}]
)
def test_a_field_that_no_event_has_is_an_error(fields):
    events = [{"x": row, "y": row, "kind": row % 2} for row in range(20)]
    with pytest.raises(UserError, match="`typo`"):
        curate(events, **fields)


def test_a_row_of_nothing_but_gaps_is_judged_like_any_other():
    data = blobs({"a": 30, "b": 30})
    data["x"][0] = data["y"][0] = np.nan
    curation = curate(data)
    assert 0 < curation.typicality[0] < 1
    assert np.isfinite(curation.impute()["x"][0])
