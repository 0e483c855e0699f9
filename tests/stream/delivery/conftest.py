from contextlib import ExitStack

import pytest

from tests.support.deliveries import MODES, QUICK, kafka_config
from tests.support.ledger import save_ledger_model
from tests.support.workers import open_trial

PARTITIONS = 6


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def by_default(*modes):
    """Leave the other modes, which the default run covers elsewhere, to the slow suite."""
    marked = [mode if mode in modes else slow(mode) for mode in MODES]
    return pytest.mark.parametrize("mode", marked, indirect=True)


@pytest.fixture(params=MODES)
def mode(request):
    return MODES[request.param]


@pytest.fixture
def kafka(broker, mode):
    """Fresh topics of one partition, on each client and promise."""
    return kafka_config(broker.settings(partitions=1, properties=QUICK, **mode))


@pytest.fixture(scope="package")
def ledger_models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ledger") / "models"
    save_ledger_model(folder)
    return folder


@pytest.fixture
def new_trial(tmp_path, ledger_models):
    """Opens a ledger on fresh topics, in a group that notices a dead worker soon."""

    def new(broker, mode, properties=QUICK, hasty=True):
        brief = {}
        if hasty and "group.protocol" not in properties:
            brief["session.timeout.ms"] = 3000
        if hasty and mode.get("delivery") == "exactly-once":
            brief["transaction.timeout.ms"] = 4000
        kafka = broker.settings(PARTITIONS, properties=brief | properties, **mode)
        trial = trials.enter_context(open_trial(broker, kafka, tmp_path, ledger_models))
        trials.callback(lambda: print(trial.logs()))  # shown if the test has failed
        return trial

    with ExitStack() as trials:
        yield new
