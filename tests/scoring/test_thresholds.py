import pytest

from streamscore import Scorer, UserError
from streamscore.training.api import config_from
from tests.support.histories import traffic, trained


def overridden(bundle, **alerts):
    return Scorer.for_config(bundle, config_from(alerts=alerts))


def thresholds(scorer):
    return scorer.score(
        {"service": ["web", "mail", "new"], "size": [1] * 3, "delay": [1] * 3}
    ).threshold.tolist()


def test_a_budget_gives_about_that_many_alerts_a_day():
    scorer = Scorer(trained(traffic(web=40_000, mail=20_000), alerts={"per_day": 50}))
    later = traffic(1, days=8, web=80_000, mail=40_000)
    assert scorer.score(later).alert.sum() / 8 == pytest.approx(50, rel=0.3)


def test_a_few_events_with_a_wrong_clock_leave_the_length_of_the_history_alone():
    history = traffic(web=2_000)
    history.loc[[5, 6], "time"] = [0, 4e9]
    assert trained(history).manifest.days == pytest.approx(4, rel=0.01)


def test_a_key_may_have_a_budget_of_its_own(bundle):
    scorer = overridden(bundle, keys={"mail": {"per_day": 5}})
    assert (1 - scorer.thresholds[bundle.names.index("mail")]) == pytest.approx(0.01, rel=0.01)


def test_the_bundle_keeps_its_thresholds_and_a_config_overrides_only_what_it_sets(tmp_path):
    alerts = {"rank": 0.99, "keys": {"web": 0.9}, "event_fields": ["size"]}
    trained(traffic(), alerts=alerts).save(tmp_path)
    bundle = Scorer.load(tmp_path).bundle
    assert thresholds(Scorer(bundle)) == [0.9, 0.99, 0.99]
    assert thresholds(overridden(bundle, event_fields="all")) == [0.9, 0.99, 0.99]
    assert thresholds(overridden(bundle, keys={"mail": {"rank": 0.5}})) == [0.9, 0.5, 0.99]
    assert thresholds(overridden(bundle, rank=0.8)) == [0.8, 0.8, 0.8]
    assert overridden(bundle, rank=0.8).event_fields == ("size",)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"alerts": {"rank": 99.9}}, "<= 1"),
        ({"alerts": {"rank": 0.9, "per_day": 5}}, "not both"),
        ({"alerts": {"per_day": 1e6}}, "every one would alert"),
        ({"alerts": {"per_day": 5}, "time": None}, "events.time"),
        ({"alerts": {"keys": {"wbe": 0.9}}}, "Did you mean `web`"),
    ],
)
def test_a_threshold_that_makes_no_sense_is_an_error(settings, complaint):
    with pytest.raises(UserError, match=complaint):
        trained(traffic(), **settings)
