import numpy as np
import pytest

import streamscore
from streamscore.bundle.folder import ModelFolder
from streamscore.workflows.promotion import CheckFailedError
from tests.support.histories import traffic, trained


@pytest.fixture(scope="module")
def first():
    return trained(traffic(first_day=10))


@pytest.fixture
def folder(first, tmp_path):
    first.save(tmp_path)
    return ModelFolder(tmp_path)


def later(**rows):
    return traffic(1, first_day=14, **rows)


def doubled(history):
    return history.assign(size=2 * history["size"])


def polluted(history):
    noise = np.random.default_rng(0).lognormal(0, 2, (len(history), 2))
    history.loc[history.index % 10 == 0, ["size", "delay"]] *= noise[::10]
    return history


@pytest.mark.parametrize("history", [later(), doubled(later())], ids=["alike", "drifted"])
def test_a_version_trained_on_later_traffic_passes(first, folder, history):
    version = trained(history).save(folder.path)
    promotion = streamscore.promote(folder.path)
    assert (folder.current(), promotion.replaced) == (version, first.version)
    assert len(promotion.findings) == 5


@pytest.mark.parametrize(
    ("failed", "history", "settings"),
    [
        ("Same events", later(), {"features": ["size"]}),
        ("Enough history", later(web=300, mail=150), {}),
        ("Keeps its keys", later(web=4_000), {}),
        ("No flood", later(), {"alerts": {"rank": 0.5}}),
        ("No flood", doubled(traffic(first_day=0)), {}),
        ("Not blind", polluted(later()), {}),
    ],
)
def test_a_worse_version_stays_out_of_use_unless_forced(first, folder, failed, history, settings):
    version = trained(history, **settings).save(folder.path)
    with pytest.raises(CheckFailedError, match=f"(?s){first.version} is still in use.*{failed}"):
        streamscore.promote(folder.path)
    assert (folder.current(), folder.candidate()) == (first.version, version)
    streamscore.promote(folder.path, force=True)
    assert folder.current() == version


def test_given_data_decides_between_drift_and_a_wrong_history(folder):
    trained(doubled(later())).save(folder.path)
    with pytest.raises(CheckFailedError, match="No flood"):
        streamscore.promote(folder.path, data=traffic(2))
    assert streamscore.promote(folder.path, data=doubled(traffic(2))).findings


def test_a_damaged_version_in_use_can_be_replaced_by_force(first, folder):
    (folder.place(first.version) / "arrays.npz").unlink()
    version = trained(later()).save(folder.path)
    with pytest.raises(CheckFailedError, match=r"(?s)damaged.*--force"):
        streamscore.promote(folder.path)
    assert streamscore.promote(folder.path, force=True).version == version
