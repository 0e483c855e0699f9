"""Real `serve` processes are killed, frozen and multiplied, and the ledger must balance."""

import random
import signal
import time

import pytest

from tests.stream.delivery.conftest import PARTITIONS, by_default, slow
from tests.support.deliveries import MODES, QUICK, REBALANCING
from tests.support.faults import STAGES, Fault
from tests.support.waiting import eventually

# A restarted worker takes its predecessor's place at once.
STATIC = QUICK | {"group.instance.id": "worker-0"}
GROUPS = [
    *(("exactly-once", rebalancing) for rebalancing in REBALANCING),
    ("librdkafka", "eager"),
    ("kafka-python", "cooperative"),
    slow("librdkafka", "cooperative"),
    slow("librdkafka", "kip-848"),
    slow("kafka-python", "eager"),
]


def wait_for_shares(*workers):
    share = PARTITIONS // len(workers)
    eventually(lambda: all(each.partitions() == share for each in workers), "equal shares")


def test_sigkill_at_each_stage_loses_nothing(broker, new_trial, mode):
    trial = new_trial(broker, mode, STATIC)
    transactional = mode.get("delivery") == "exactly-once"
    with trial.flowing():
        for stage in STAGES:
            if transactional or stage != "after sending offsets":
                worker = trial.start(Fault(stage))
                assert worker.exit_code() == -signal.SIGKILL
    trial.start()
    repeats = trial.check()
    assert transactional or repeats > 0  # the kills did fall between a write and its commit


@by_default("librdkafka")
def test_the_ledger_catches_a_commit_made_before_the_flush(broker, new_trial, mode):
    trial = new_trial(broker, mode, STATIC)
    with trial.flowing():
        trial.start(Fault("in mid-produce", mutant="commit before flush")).wait_for_fault()
    trial.start()
    with pytest.raises(AssertionError, match="missing"):
        trial.check()


@by_default("kafka-python", "exactly-once")
def test_sigkill_at_random_loses_nothing(broker, new_trial, mode):
    trial, chance = new_trial(broker, mode, STATIC), random.Random(0)
    with trial.flowing():
        for _ in range(3):
            worker = trial.start()
            trial.wait_for_alerts()
            time.sleep(chance.uniform(0, 0.1))
            worker.signal(signal.SIGKILL)
    trial.start()
    trial.check()


def test_sigterm_under_load_repeats_nothing(broker, new_trial, mode):
    trial = new_trial(broker, mode, QUICK | {"session.timeout.ms": 45_000})
    with trial.flowing():
        for _ in range(2):
            worker = trial.start()
            trial.wait_for_alerts()
            worker.stop()
    trial.start()
    assert trial.check() == 0


@pytest.mark.parametrize(
    ("mode", "rebalancing", "stage"),
    [
        ("librdkafka", "eager", "after the poll"),
        ("kafka-python", "eager", "after the poll"),
        ("exactly-once", "eager", "after the poll"),
        slow("exactly-once", "cooperative", "after the flush"),
        ("exactly-once", "kip-848", "after the poll"),
        slow("exactly-once", "eager", "after sending offsets"),
    ],
)
def test_a_frozen_worker_that_wakes_after_its_partitions_moved_does_no_harm(
    broker, new_trial, mode, rebalancing, stage
):
    trial = new_trial(broker, MODES[mode], REBALANCING[rebalancing])
    with trial.flowing():
        frozen = trial.start(Fault(stage, signal.SIGSTOP))
        frozen.wait_for_fault()
        heir = trial.start()
        trial.wait_for_alerts()
        frozen.signal(signal.SIGCONT)
        wait_for_shares(frozen, heir)
        heir.stop()
        wait_for_shares(frozen)
    trial.check()


@pytest.mark.parametrize(("mode", "rebalancing"), GROUPS)
def test_scaling_from_one_worker_to_three_and_back_loses_nothing(
    broker, new_trial, mode, rebalancing
):
    trial = new_trial(broker, MODES[mode], REBALANCING[rebalancing])
    with trial.flowing():
        first = trial.start()
        trial.wait_for_alerts()
        second, third = trial.start(), trial.start()
        wait_for_shares(first, second, third)
        first.stop()
        second.stop()
        wait_for_shares(third)
    trial.check()
