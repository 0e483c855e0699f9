"""A tracker that takes over from another tells the same story as one that ran throughout."""

import math
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from streamscore.alerts.incidents.tracker import Tracker
from streamscore.alerts.record import Source
from streamscore.config.incidents import IncidentsConfig
from tests.support.alerts import START, attack, chance_alerts

ALERTS = sorted(
    [
        *chance_alerts(START, 9000, 10, key="mail"),
        *attack(START + 10, 60, spacing=1),
        *attack(START + 30, 40, spacing=2, feature="duration"),
        *attack(START + 35, 20, spacing=1, key="dns"),
        *attack(START + 36, 20, spacing=1, key="login"),
        *attack(START + 1000, 150, spacing=40),
        *attack(START + 8000, 30),
    ],
    key=lambda alert: alert.time,
)
SETTINGS = IncidentsConfig(quiet_seconds=60, max_open=2)


def run(kills):
    """`kills` maps an offset to whether the worker dies before or after committing it."""
    kills, published = dict(kills), []
    replay_from = judged_to = 0
    now = START
    while True:
        tracker = Tracker(SETTINGS)
        tracker.resume({record.id: record for record in published}.values(), judged_to, now)
        for offset in range(replay_from, len(ALERTS)):
            now = max(now, ALERTS[offset].time.timestamp())
            published += tracker.news(now)
            tracker.add(ALERTS[offset], Source("alerts", 0, offset), now)
            published += tracker.news(now)
            kill = kills.pop(offset, None)
            if kill != "before commit":
                replay_from, judged_to = tracker.replay_from(now), tracker.judged_to
            if kill:
                break
        else:
            return published + tracker.news(math.inf)


def closed(records):
    return Counter((r.likeness, r.alerts, r.first_time) for r in records if r.status == "close")


@given(
    st.dictionaries(
        st.integers(0, len(ALERTS) - 1),
        st.sampled_from(["before commit", "after commit"]),
        max_size=4,
    )
)
def test_kills_neither_lose_nor_reopen_nor_miscount_an_incident(kills):
    records = run(kills)
    assert closed(records) == closed(run({}))
    for name in {record.id for record in records}:
        statuses = [record.status for record in records if record.id == name]
        assert statuses == ["open", *["update"] * (len(statuses) - 2), "close"]


def test_the_story_has_incidents_of_each_kind_of_run():
    assert sorted(alerts for _, alerts, _ in closed(run({}))) == [30, 40, 40, 60, 150]
