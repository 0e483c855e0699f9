import signal
from operator import itemgetter

import pytest
from confluent_kafka.admin import NewTopic

from tests.support.alerts import START, alert, attack
from tests.support.waiting import eventually


def test_an_attack_opens_an_incident_that_closes_on_a_quiet_topic(deployment):
    alerts = attack(START, 40)
    deployment.send([b"not an alert", None, *alerts, *alerts[:7], alert(START, key="lone")])
    with deployment.worker(quiet_seconds=1) as worker:
        (closed,) = deployment.wait_for("close", 1)
        counted = deployment.endpoints.series("incident_alerts_total")
        worker.terminate()
        assert worker.wait() == 0

    assert [record["status"] for record in deployment.records()] == ["open", "close"]
    assert itemgetter("key", "feature", "alerts")(closed) == ({"service": "web"}, "bytes", 40)
    assert closed["example"]["id"] == alerts[0].id
    assert counted == {"new": 41, "duplicate": 7, "unreadable": 2}


@pytest.mark.parametrize(
    "kafka", [{}, {"delivery": "exactly-once"}, {"client": "kafka-python"}], ids=str
)
def test_a_kill_neither_loses_an_open_incident_nor_reopens_a_closed_one(deployment, kafka):
    deployment.kafka |= kafka
    over, going_on = attack(START - 900, 20, key="dns"), attack(START, 90)
    deployment.send(over)
    with deployment.worker(quiet_seconds=1):
        deployment.wait_for("close", 1)
    deployment.send(going_on[:30])
    with deployment.worker():
        deployment.wait_for("open", 2)
        deployment.send(going_on[30:60])  # counted, but not yet published
        eventually(lambda: deployment.endpoints.series("incident_alerts_total")["new"] == 80)
    deployment.send(over + going_on[50:])
    with deployment.worker(quiet_seconds=2):
        closed = deployment.wait_for("close", 2)

    assert sorted(record["alerts"] for record in closed) == [20, 90]
    assert sorted(r["id"] for r in deployment.records("open")) == sorted(r["id"] for r in closed)


def test_incidents_follow_their_partitions_to_other_workers(deployment):
    attacks = [attack(START, 60, key=key) for key in ("web", "dns")]

    def send(part):
        for partition, alerts in enumerate(attacks):
            deployment.send(alerts[part], partition)

    def told(count):
        return sum(record["alerts"] == count for record in deployment.records()) >= 2

    send(slice(20))
    with deployment.worker(update_seconds=0.1) as first:
        deployment.wait_for("open", 2)
        with deployment.worker(update_seconds=0.1):
            eventually(lambda: deployment.open_on_newest_worker() == 1)
            send(slice(20, 40))
            eventually(lambda: told(40))
            first.terminate()
            send(slice(40, 60))
            eventually(lambda: told(60))

    assert len({record["id"] for record in deployment.records()}) == 2
    assert len(deployment.records("open")) == 2


def test_an_open_incident_closes_though_its_alerts_expired_while_no_worker_ran(deployment):
    deployment.send(attack(START, 20))
    with deployment.worker():
        (opened,) = deployment.wait_for("open", 1)
    deployment.broker.delete_records(deployment.kafka["topics"]["alerts"], 0, before=20)
    with deployment.worker(quiet_seconds=1):
        (closed,) = deployment.wait_for("close", 1)
    assert (closed["id"], closed["alerts"]) == (opened["id"], opened["alerts"])


@pytest.mark.slow
def test_under_exactly_once_a_frozen_worker_gives_up_its_incident_without_a_word(deployment):
    deployment.kafka |= {"delivery": "exactly-once"}
    alerts = attack(START, 40)
    deployment.send(alerts[:20])
    with deployment.worker() as frozen:
        deployment.wait_for("open", 1)
        frozen.send_signal(signal.SIGSTOP)
        thawed = deployment.endpoints
        deployment.send(alerts[20:])
        with deployment.worker(quiet_seconds=3):
            deployment.wait_for("close", 1)
        frozen.send_signal(signal.SIGCONT)
        eventually(lambda: thawed.series("incidents_open") == {"": 0})
    assert [(each["status"], each["alerts"]) for each in deployment.records()[1:]] == [
        ("close", 40)
    ]


@pytest.mark.slow
def test_an_incident_goes_on_when_the_alerts_topic_is_recreated(deployment):
    alerts, topic = attack(START, 60), deployment.kafka["topics"]["alerts"]
    admin = deployment.broker.admin
    deployment.send(alerts[:40])
    with deployment.worker(update_seconds=0.1):
        eventually(lambda: [each["alerts"] for each in deployment.records()][-1:] == [40])
    admin.delete_topics([topic])[topic].result()
    admin.create_topics([NewTopic(topic, 2)])[topic].result()
    eventually(lambda: len(deployment.broker.partitions(topic)) == 2)
    deployment.send(alerts[40:])
    with deployment.worker(quiet_seconds=3):
        (closed,) = deployment.wait_for("close", 1)
    assert (closed["alerts"], len(deployment.records("open"))) == (60, 1)
