import pytest

from streamscore.config import parse_config
from streamscore.errors import UserError
from streamscore.model.presets import recipes_for


def model(**settings):
    return parse_config({"model": settings}).model


def test_a_keys_own_settings_lie_over_the_shared_ones():
    config = model(preset="paper", log=True, keys={"ftp": {"log": False, "hidden": [45, 3, 45]}})
    ftp, http = config.for_key("ftp"), config.for_key("http")
    assert (ftp.preset, ftp.log, ftp.hidden) == ("paper", False, (45, 3, 45))
    assert (http.preset, http.log, http.hidden) == ("paper", True, (35, 3, 35))


def test_a_key_that_yaml_reads_as_a_number_is_found_by_its_text():
    assert model(keys={80: {"networks": 1}}).for_key("80").networks == 1


def test_one_key_can_leave_the_papers_method():
    assert (
        model(preset="paper", log=True, keys={"a": {"preset": "robust"}}).for_key("a").log is False
    )


def test_one_key_can_return_to_random_sampling():
    config = model(sampling="nth", every=100, keys={"a": {"sampling": "random"}})
    assert (config.for_key("a").every, config.for_key("b").every) == (None, 100)


@pytest.mark.parametrize("networks", [1, 4, 16])
def test_networks_sets_how_many_are_trained(networks):
    assert len(recipes_for(model(networks=networks).for_key(None), 6000)) == networks


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"iterations": 5}, "`iterations` applies only to the paper"),
        ({"every": 100}, "sampling: nth"),
        ({"networks": 0}, "networks"),
        ({"preset": "paper", "hidden": [9, 20, 9]}, "clusters"),
        ({"keys": {"ftp": {"netwroks": 1}}}, "key `ftp`.*netwroks"),
        ({"keys": {"ftp": {"log": True}}}, "key `ftp`.*preset: paper"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_with_its_cause(settings, message):
    with pytest.raises(UserError, match=message):
        model(**settings)
