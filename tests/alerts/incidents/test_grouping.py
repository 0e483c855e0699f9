from datetime import UTC, datetime
from operator import attrgetter

import pytest
from msgspec.structs import replace

from streamscore.alerts.incidents.backtest import incidents_in
from streamscore.alerts.incidents.tracker import Tracker
from streamscore.alerts.record import Source
from streamscore.config.incidents import IncidentsConfig
from tests.support.alerts import START, alert, attack, chance_alerts

DAY = 86_400


def incidents(alerts, **settings):
    return incidents_in(alerts, IncidentsConfig(**settings))


@pytest.mark.parametrize(("rate", "months"), [(0.01, 40), (0.5, 15)])
def test_chance_gives_a_key_about_one_incident_a_month(rate, months):
    assert 0.5 < len(incidents(chance_alerts(START, months * 30 * DAY, rate))) / months < 2


@pytest.mark.parametrize("rate", [100, 10_000])
def test_ten_thousand_chance_alerts_on_a_busy_key_are_no_incident(rate):
    assert incidents(chance_alerts(START, 10_000_000 / rate, rate)) == []


def test_a_busy_hour_is_no_incident():
    night, rush = chance_alerts(START, 3600, 10), chance_alerts(START + 3600, 600, 5000, seed=1)
    assert incidents([*night, *rush]) == []


def test_a_lone_alert_barely_above_the_threshold_is_no_incident_on_the_quietest_key():
    assert incidents([alert(START, rank=0.9991, events=3, seconds=30 * DAY)]) == []


@pytest.mark.parametrize(("events_a_second", "triggers"), [(0.1, ["extreme"]), (1000, [])])
def test_one_event_is_an_incident_if_its_key_sees_it_less_than_once_a_month(
    events_a_second, triggers
):
    lone = alert(START, rank=1 - 1e-7, events=1000, seconds=1000 / events_a_second)
    assert [incident.trigger for incident in incidents([lone])] == triggers


def test_an_excess_is_one_incident_that_holds_all_of_its_alerts():
    alerts = attack(START, 500)
    alerts[123] = replace(alerts[123], rank=0.99999)
    (incident,) = incidents(alerts)
    assert (incident.trigger, incident.alerts) == ("excess", 500)
    assert (incident.first_time, incident.last_time) == (alerts[0].time, alerts[-1].time)
    assert (incident.key, incident.feature, incident.direction) == (
        {"service": "web"},
        "bytes",
        "high",
    )
    assert (incident.example, incident.peak.rank) == (alerts[123], 0.99999)


@pytest.mark.parametrize("other", [{"feature": "duration"}, {"observed": 1.0}, {"key": "dns"}])
def test_two_attacks_at_once_stay_apart(other):
    found = incidents(attack(START, 50) + attack(START, 70, **other))
    assert sorted(incident.alerts for incident in found) == [50, 70]


def test_chance_alerts_do_not_keep_an_incident_open():
    alerts = attack(START, 100, spacing=0.001) + list(chance_alerts(START + 0.1, 900, 2000))
    (incident,) = incidents(alerts)
    assert incident.last_time.timestamp() < START + 5


def test_a_pause_within_the_quiet_time_joins_and_a_longer_one_parts():
    found = incidents(attack(START, 20) + attack(START + 50, 20) + attack(START + 500, 20))
    assert [incident.alerts for incident in found] == [40, 20]


def test_a_slow_attack_is_one_incident():
    assert [incident.alerts for incident in incidents(attack(START, 30, spacing=300))] == [30]


def test_a_duplicate_counts_once():
    alerts = attack(START, 30)
    assert [incident.alerts for incident in incidents(alerts + alerts)] == [30]
    assert incidents(alerts[:1] * 30) == []


def test_alerts_without_traffic_are_judged_by_their_spacing():
    def bare(alerts):
        return incidents(replace(each, traffic=None) for each in alerts)

    assert [incident.alerts for incident in bare(attack(START, 30))] == [30]
    assert bare(chance_alerts(START, 3600, 100)) == []


def test_past_the_limit_one_incident_takes_the_rest():
    alerts = [each for key in range(200) for each in attack(START, 10, key=f"host-{key}")]
    found = incidents(alerts, max_open=5)
    assert sorted(map(attrgetter("trigger"), found)) == ["excess"] * 5 + ["overflow"]
    assert sum(incident.alerts for incident in found) == len(alerts)


def opened(alerts, tracker):
    """The incidents of alerts that all arrive at once, in this order."""
    for offset, each in enumerate(alerts):
        tracker.add(each, Source("alerts", 0, offset), now=0)
    return [(record.trigger, record.alerts) for record in tracker.news(0)]


def test_a_backlog_has_the_incidents_that_it_would_have_had_live():
    alerts = [each for day in range(10) for each in attack(START + day * DAY, 10)]
    assert opened(alerts, Tracker(IncidentsConfig(max_open=2))) == [("excess", 10)] * 10


def test_a_backlog_too_is_bounded():
    alerts = [each for day in range(100) for each in attack(START + day * DAY, 10)]
    found = opened(alerts, Tracker(IncidentsConfig(max_open=2)))
    assert found == [("excess", 10)] * 40 + [("overflow", 600)]


def test_a_workers_partitions_share_the_limit():
    team = []
    team += [Tracker(IncidentsConfig(max_open=1), team) for _ in range(2)]
    assert opened(attack(START, 10), team[0]) == [("excess", 10)]
    assert opened(attack(START, 10, key="dns"), team[1]) == [("overflow", 10)]


def test_an_attack_from_two_hosts_whose_clocks_differ_is_seen():
    pairs = zip(attack(START, 50), attack(START + 7200, 50), strict=True)
    alerts = [each for pair in pairs for each in pair]
    assert opened(alerts, Tracker(IncidentsConfig())) == [("excess", 50)] * 2


def test_an_event_dated_1970_does_not_make_the_next_alerts_extreme():
    alerts = list(chance_alerts(START, 1000, 100))
    alerts[50] = replace(alerts[50], time=datetime.fromtimestamp(0, UTC))
    alerts[60] = replace(alerts[60], rank=0.99999)
    assert opened(alerts, Tracker(IncidentsConfig())) == []


def test_a_backlog_read_partition_by_partition_gives_each_attack_one_incident():
    alerts = attack(START, 60) + attack(START + DAY, 60)
    found = opened(alerts[0::3] + alerts[1::3] + alerts[2::3], Tracker(IncidentsConfig()))
    assert found == [("excess", 60)] * 2


def test_an_incident_opens_is_updated_now_and_then_and_closes_when_nothing_arrives():
    tracker, records = Tracker(IncidentsConfig(quiet_seconds=60)), []
    for second in range(200):
        if second < 70:
            tracker.add(alert(START + second, seconds=1), Source("alerts", 0, second), second)
        records += [(second, record.status, record.alerts) for record in tracker.news(second)]
    assert records == [
        (3, "open", 4),
        (33, "update", 34),
        (63, "update", 64),
        (93, "update", 70),
        (129, "close", 70),
    ]
