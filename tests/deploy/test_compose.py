from pathlib import Path

import yaml

from streamscore.config import load_config
from streamscore.workflows.traffic import EVENTS
from tests.support.programs import run
from tests.support.requirements import ROOT


def test_the_stack_is_valid_and_mounts_files_that_exist():
    stack = yaml.safe_load(run("docker-compose", "--file", ROOT / "docker/compose.yaml", "config"))
    services = stack["services"].values()
    mounts = [mount for each in services for mount in each.get("volumes", ())]
    assert all(Path(mount["source"]).is_file() for mount in mounts if mount["type"] == "bind")
    assert {port["host_ip"] for each in services for port in each.get("ports", ())} == {"127.0.0.1"}


def test_its_programs_accept_their_configs():
    assert load_config(ROOT / "docker/streamscore.yaml").events == EVENTS
    run("promtool", "check", "config", ROOT / "docker/prometheus.yaml")
    run("amtool", "check-config", ROOT / "docker/alertmanager.yaml")
