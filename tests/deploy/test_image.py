"""The image's commands and the chart's config, without Docker: in a clean environment, as a user
who can write to nothing but a temporary folder and the models."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from streamscore.workflows.traffic import INCIDENTS, Generator
from tests.deploy.chart import EVENTS, container_of, render
from tests.support.programs import background, fetch, free_port, run
from tests.support.requirements import ROOT, unavailable
from tests.support.waiting import eventually

USER = 10001
SYSTEM_PATH = "/usr/bin:/bin"  # a Python that another user may run


@pytest.fixture
def root():
    if os.geteuid() != 0 or not shutil.which("python3", path=SYSTEM_PATH):
        unavailable("running as another user takes root, and a Python in /usr/bin")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        for writable in ("tmp", "models"):
            (root / writable).mkdir()
            os.chown(root / writable, USER, USER)
        run("sh", ROOT / "docker/install.sh", root / "opt", env=os.environ | {"PATH": SYSTEM_PATH})
        yield root


@pytest.mark.timeout(600)
def test_the_charts_workloads_train_serve_and_raise_an_incident_without_compiling(root, broker):
    kafka, traffic, now = broker.settings(), Generator(seed=0), time.time()

    def start(kind, name, port):
        metrics = {"host": "127.0.0.1", "port": port}
        objects = render({"config": {"events": EVENTS, "kafka": kafka, "metrics": metrics}})
        config = root / f"{name}.yaml"
        config.write_text(objects["ConfigMap", "test"]["data"]["config.yaml"])
        mounts = {"/models": root / "models", "/etc/streamscore/config.yaml": config}
        arguments = [mounts.get(word, word) for word in container_of(objects[kind, name])["args"]]
        scratch = Path(tempfile.mkdtemp(dir=root / "tmp"))
        os.chown(scratch, USER, USER)
        environment = {"PATH": SYSTEM_PATH, "TMPDIR": str(scratch)}
        options = {"user": USER, "group": USER, "extra_groups": [], "cwd": "/", "env": environment}
        return background(root / "opt/start", *arguments, stdin=subprocess.DEVNULL, **options)

    broker.produce(kafka["topics"]["events"], traffic.normal(20_000, now - 200, now))
    with start("CronJob", "test-retraining", free_port()) as training:
        assert training.wait() == 0

    ports = free_port(), free_port()
    with (
        start("Deployment", "test-serve", ports[0]) as serve,
        start("Deployment", "test-incidents", ports[1]),
    ):
        eventually(lambda: all(fetch(port, "/readyz") for port in ports), "both to be ready")
        broker.wait_until_consumed(kafka["group"], kafka["topics"]["events"])
        attack = [traffic.planted(INCIDENTS[0], now + n / 100) for n in range(50)]
        broker.produce(kafka["topics"]["events"], attack)
        incidents = broker.read_json(kafka["topics"]["incidents"], at_least=1)
        serve.terminate()
        assert serve.wait() == 0

    assert {"service": "dns"} in [incident["key"] for incident in incidents]
    built = {path.name for path in (root / "opt/kernels").rglob("*.nbc")}
    assert built
    assert {path.name for path in (root / "tmp").rglob("*.nbc")} == built
