import json
import os
import signal
import socket
import subprocess
import sys

import pytest
import yaml

from tests.support.command import COMMAND, streamscore
from tests.support.generated import attack, normal
from tests.support.programs import background
from tests.support.service import Endpoints

STUCK = """
import hashlib
from streamscore.cli.logs import start_logging
from streamscore.stream import signals

start_logging()
signals.DEADLINE_SECONDS = {deadline}
with signals.stop_on_signals():
    print("stuck", flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)  # C code that never looks at signals
"""


def running(*command):
    return background(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def write_config(folder, **sections):
    path = folder / "config.yaml"
    path.write_text(yaml.safe_dump(sections))
    return path


def test_serve_starts_warm_and_on_sigterm_commits_exactly_what_was_published(
    tmp_path, broker, models, kafka, send, alerts, monkeypatch
):
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")  # Prints whenever compiled code is loaded.
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    config = write_config(tmp_path, kafka=kafka, metrics={"port": 0})
    with running(*COMMAND, "serve", "-c", config, "-m", models) as process:
        service = Endpoints(json.loads(process.stderr.readline())["port"])
        service.wait_until_ready()
        assert b"[cache]" in os.read(process.stdout.fileno(), 2**20)
        send([b"\x1b[31m\n", *normal(10)])
        service.wait_for("dead_letters_total", 1)
        before = len(alerts())
        send([attack()] * 20_000)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
        assert process.stdout.read() == ""
        lines = list(map(json.loads, process.stderr))

    committed = sum(broker.committed(kafka["group"], kafka["topics"]["events"]).values())
    assert len(alerts()) - before == committed - 11
    assert [line["cause"] for line in lines if line["level"] == "warning"] == ["malformed"]
    assert lines[-1]["message"] == "Stopped."


@pytest.mark.parametrize(("deadline", "signals"), [(0.2, 1), (1000, 2)])
def test_a_stuck_process_ends_at_the_deadline_or_the_second_signal(deadline, signals):
    with running(sys.executable, "-c", STUCK.format(deadline=deadline)) as process:
        process.stdout.readline()
        for _ in range(signals):
            process.send_signal(signal.SIGINT)
            first_line = process.stderr.readline()
        assert process.wait() == 1
        assert "Stopped by force" in first_line + process.stderr.read()


def test_a_port_in_use_is_named_with_the_setting_to_change(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        config = write_config(tmp_path, kafka={}, metrics={"port": port})
        error = streamscore("serve", "-c", config, "-m", tmp_path, exits=2).stderr
    assert f"127.0.0.1:{port}" in error
    assert "`metrics.port`" in error
