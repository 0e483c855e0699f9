import pickle

import pandas as pd
import pytest

import streamscore
from streamscore.errors import UserError
from streamscore.river import ReplicatorDetector
from tests.river.traffic import events, run

LATER = [
    *events(20, seed=2, service="a", method="GET"),
    *events(20, seed=3, service="never seen", method="PUT"),
    {"service": "b", "sent": 600.0, "received": None, "extra": "x"},
    {"service": "a", "sent": 100.0, "received": 900.0, "method": "GET"},
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    history = events(3000, service="a", method="GET") + events(3000, 1, 500, service="b")
    bundle = streamscore.train(
        history, key="service", features=["sent", "received"], categorical=["method"]
    )
    bundle.save(folder := tmp_path_factory.mktemp("models"))
    return folder


def test_every_route_gives_the_services_numbers_and_learning_changes_nothing(folder):
    scores, detector = streamscore.Scorer.load(folder).score(LATER), ReplicatorDetector(folder)
    run(detector, events(200, shift=300, service="a"))
    for same in (detector, detector.clone(), pickle.loads(pickle.dumps(detector))):
        assert list(map(same.score_one, LATER)) == scores.rank.tolist()
    assert detector.score_many(pd.DataFrame(LATER)).tolist() == scores.rank.tolist()
    verdicts = list(map(detector.explain_one, LATER))
    for name in ("rank", "outlier_factor", "cluster", "alert", "fallback"):
        assert [getattr(verdict, name) for verdict in verdicts] == getattr(scores, name).tolist()


def test_a_verdict_names_the_odd_and_the_absent_fields(folder):
    absent, odd = map(ReplicatorDetector(folder).explain_one, LATER[-2:])
    assert absent.missing == ("received", "method")
    assert (odd.alert, odd.reasons[0].feature, odd.reasons[0].observed) == (True, "received", 900)


def test_an_event_without_features_gets_no_opinion(folder):
    detector = ReplicatorDetector(folder)
    assert detector.score_one({"other": 1}) == 0
    assert detector.explain_one({"other": 1}) is None
    assert detector.score_many(pd.DataFrame([LATER[0], {"service": "a"}]))[1] == 0


def test_a_word_in_a_numeric_field_is_an_error_that_names_it(folder):
    detector, event = ReplicatorDetector(folder), LATER[0] | {"sent": "many"}
    with pytest.raises(UserError, match=r"sent.*many"):
        detector.score_one(event)
    with pytest.raises(UserError, match=r"sent.*many"):
        detector.score_many([event])
