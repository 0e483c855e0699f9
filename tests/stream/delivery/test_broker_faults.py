"""Brokers die under real `serve` processes. Every client and promise sits through each fault."""

from contextlib import ExitStack, contextmanager

import pytest

from tests.stream.delivery.conftest import PARTITIONS
from tests.support.broker import own_broker
from tests.support.deliveries import MODES
from tests.support.waiting import eventually

QUICK_FAILOVER = {"broker.session.timeout.ms": 4000, "broker.heartbeat.interval.ms": 500}


@pytest.fixture
def one_broker():
    with own_broker(settings=QUICK_FAILOVER) as broker:
        yield broker


@pytest.fixture
def three_brokers():
    with own_broker(3, settings=QUICK_FAILOVER) as broker:
        yield broker


@contextmanager
def all_flowing(trials):
    with ExitStack() as flows:
        for trial in trials:
            flows.enter_context(trial.flowing(120))
        yield


def wait_for_alerts(trials):
    for trial in trials:
        trial.wait_for_alerts()


def wait_for_every_partition(trial):
    group, events = trial.kafka["group"], trial.topics["events"]
    ends = trial.broker.ends(events)

    def passed():
        committed = trial.broker.committed(group, events)
        return len(committed) == PARTITIONS and all(committed[each] > ends[each] for each in ends)

    eventually(passed, "every partition to move on")


@pytest.mark.timeout(600)
def test_an_outage_is_reported_and_waited_out_and_sigterm_still_works(one_broker, new_trial):
    [node] = one_broker.nodes
    trials = [new_trial(one_broker, mode) for mode in MODES.values()]
    with all_flowing(trials):
        staying = [trial.start() for trial in trials]
        leaving = [trial.start() for trial in trials]
        eventually(lambda: all(each.partitions() for each in staying + leaving), "the workers")
        node.kill()
        for worker in leaving:
            worker.process.terminate()
        assert [worker.exit_code() for worker in leaving] == [0, 0, 0]
        for endpoints in (worker.endpoints for worker in staying):
            eventually(lambda at=endpoints: at.total("broker_reachable") == 0, "the outage to show")
            assert endpoints.series("lag_records") == {}
            assert [endpoints.get(path)[0] for path in ("/healthz", "/readyz")] == [200, 503]
        node.start()
        wait_for_alerts(trials)
    for trial, worker in zip(trials, staying, strict=True):
        trial.check()
        worker.endpoints.wait_until_ready()


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_losing_each_leader_and_coordinator_in_turn_loses_nothing(three_brokers, new_trial):
    trials = [new_trial(three_brokers, mode, {}, hasty=False) for mode in MODES.values()]
    with all_flowing(trials):
        workers = [trial.start() for trial in trials for _ in range(2)]
        wait_for_alerts(trials)
        # Each node leads some partitions. Coordinators move on, so all three catch every one.
        for node in three_brokers.nodes:
            node.kill()
            for trial in trials:
                wait_for_every_partition(trial)
            node.start()
            eventually(three_brokers.is_in_sync, "the replicas to catch up", seconds=300)
        # With two nodes gone there are too few replicas to accept a write.
        for node in three_brokers.nodes[:2]:
            node.kill()
        for node in three_brokers.nodes[:2]:
            node.start()
        wait_for_alerts(trials)
    for trial in trials:
        trial.check()
    assert all(worker.process.is_alive() for worker in workers)
