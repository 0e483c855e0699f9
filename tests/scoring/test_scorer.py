import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamscore import Scorer, UserError
from streamscore.events.dicts import DictReader
from streamscore.scoring.single import EventScorer
from streamscore.training.api import config_from
from tests.support.histories import EVENTS, traffic

events = st.fixed_dictionaries(
    {
        "service": st.sampled_from(["web", "mail", "dns", "new", None]),
        "size": st.floats(allow_nan=False, allow_infinity=False) | st.floats(0, 6_000),
        "delay": st.none() | st.floats(0, 5),
        "method": st.sampled_from(["get", "put", "trace", None]),
    }
)


def explained(bundle, event):
    scorer, batch = Scorer(bundle), DictReader(bundle.events).batch([event])
    return scorer.explain(batch, scorer.score_batch(batch), np.arange(1))


@given(st.lists(events, min_size=1, max_size=20))
def test_an_event_gets_the_same_finite_score_alone_as_in_a_batch(bundle, listed):
    scores = Scorer(bundle).score(listed)
    single, reader = EventScorer(bundle), DictReader(bundle.events)
    alone = [single.score(*reader.one(event)) for event in listed]
    assert alone == list(zip(scores.outlier_factor, scores.rank, strict=True))
    assert np.isfinite(alone).all()


def test_a_large_frame_is_scored_in_order_as_its_parts_are(bundle):
    frame, scorer = traffic(1, web=90_000, mail=60_000, dns=1), Scorer(bundle)
    whole, part = scorer.score(frame), scorer.score(frame[-1_000:])
    assert len(whole) == len(frame)
    assert np.array_equal(whole.rank[-1_000:], part.rank)
    assert np.array_equal(whole.cluster[-1_000:], part.cluster)


def test_no_rows_give_no_scores(bundle):
    assert len(Scorer(bundle).score([])) == len(Scorer(bundle).score(traffic()[:0])) == 0


def test_a_refused_row_raises_unless_allowed_and_then_keeps_its_place(bundle):
    listed = [{"service": "web", "size": size} for size in (500, "large", 9_000)]
    with pytest.raises(UserError, match=r"(?s)`size`.*large.*allow_refused"):
        Scorer(bundle).score(listed)
    scores = Scorer(bundle).score(listed, allow_refused=True)
    assert list(scores.refused) == [1]
    assert np.isnan(scores.rank).tolist() == [False, True, False]
    assert (scores.alert[1], scores.fallback[1], scores.cluster[1]) == (False, False, -1)


@pytest.mark.parametrize(("service", "usual"), [("web", 500), ("dns", 80)])
def test_reasons_lead_with_the_odd_number_in_the_users_units(bundle, service, usual):
    event = {"service": service, "size": 3 * usual, "delay": 1, "method": "get"}
    reasons = explained(bundle, event)
    assert (reasons.feature[0, 0], reasons.observed[0, 0]) == (0, 3 * usual)
    assert reasons.expected[0, 0] == pytest.approx(usual, rel=0.4)
    assert reasons.share.sum() == pytest.approx(1)


def test_reasons_name_an_unseen_category_and_what_is_missing(bundle):
    reasons = explained(bundle, {"service": "web", "size": 500, "method": "trace"})
    assert (reasons.observed[0, 0], reasons.expected[0, 0]) == ("trace", "get")
    assert reasons.missing.tolist() == [[False, True, False]]


def test_a_config_that_contradicts_the_bundle_is_refused_with_the_difference(bundle):
    same = EVENTS | {"key": ["service"], "categorical": ["method"]}
    assert Scorer.for_config(bundle, config_from(**same)).bundle is bundle
    with pytest.raises(UserError, match=r'`features` is \["size"\], not \["size", "delay"\]'):
        Scorer.for_config(bundle, config_from(**same | {"features": ["size"]}))


def test_importing_the_package_loads_no_heavy_library():
    code = "import streamscore, sys; assert not {'numpy', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
