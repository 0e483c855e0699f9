import pickle

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import streamscore
from streamscore.curation.networks import count_weights
from streamscore.errors import UserError
from tests.curation.examples import blobs, curate
from tests.support.requirements import ROOT

SIZES = {"a": 200, "b": 200, "c": 200}


@pytest.fixture(scope="module")
def curation():
    return curate(blobs(SIZES))


def test_a_tiny_network_from_a_fifth_of_the_rows_classifies_unlabelled_data(curation):
    compact = pickle.loads(pickle.dumps(curation.compact_classifier()))
    fresh = blobs(SIZES, seed=1)
    kinds = fresh.pop("kind")
    assert np.mean(compact.predict(fresh) == kinds) > 0.97
    assert compact.classes == ("a", "b", "c")
    assert count_weights(compact.model) <= 21  # Three hidden units.


def test_another_kind_of_classifier_learns_from_the_selection_alone(curation):
    compact = curation.compact_classifier(DecisionTreeClassifier(random_state=0))
    assert compact.model.tree_.n_node_samples[0] == 120
    assert compact.predict({"x": [-1, 5, 11], "y": [0, 0, 0]}).tolist() == ["a", "b", "c"]


def test_rows_of_one_class_make_no_classifier(curation):
    with pytest.raises(UserError, match="two or more classes"):
        curation.compact_classifier(rows=np.arange(600) < 200)


def test_positions_are_not_taken_for_a_mask(curation):
    with pytest.raises(UserError, match="is a mask"):
        curation.compact_classifier(rows=np.arange(600))


def test_gaps_are_filled_from_the_other_features_and_values_stay():
    random = np.random.default_rng(0)
    size = random.uniform(1, 10, 400)
    weight, kind = 3 * size + random.normal(0, 0.3, 400), np.where(size > 5, "big", "small")
    data = {"size": size, "weight": weight.copy(), "kind": kind.astype(object)}
    data["weight"][:40], data["kind"][40:80] = np.nan, None
    data["weight"][100:105] = 5_000

    filled = streamscore.impute(data, features=["size", "weight"], categorical=["kind"])

    assert set(filled) == {"weight", "kind"}
    assert np.array_equal(filled["weight"][40:], data["weight"][40:])
    assert np.abs(filled["weight"][:40] - weight[:40]).mean() < 1  # The median is 7 off.
    assert np.mean(filled["kind"][40:80] == kind[40:80]) > 0.9
    assert np.array_equal(filled["kind"][80:], kind[80:])


def test_a_feature_with_one_known_value_is_filled_with_it():
    data = {"x": [1, 2, 3], "y": [7, None, None], "colour": [None, "red", None]}
    filled = streamscore.impute(data, features=["x", "y"], categorical=["colour"])
    assert filled["y"].tolist() == [7, 7, 7]
    assert filled["colour"].tolist() == ["red"] * 3


def test_the_manuals_example_runs():
    page = (ROOT / "docs" / "curation.md").read_text()
    names = {}
    exec(page.partition("```python")[2].partition("```")[0], names)
    assert len(names["fifth"]) == 36
    assert names["filled"].notna().all(axis=None)
