"""The processes that the stream benchmarks compare, and how one of them is run."""

import json
import subprocess
import sys
import venv
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.workloads import Workload
from streamscore.config import parse_config
from streamscore.training.train import train

_PEERS = Path(__file__).with_name("peers")
_PEER_ENVIRONMENT = Path(__file__).parents[1] / ".venv-peer"
_PEER_HISTORY_ROWS = 10_000

OURS, PEER, BARE = "streamscore", "Quix Streams + River", "bare read loop"


class Contenders:
    """Trains on a workload's history, then starts any contender on a topic of it."""

    def __init__(self, workload: Workload, folder: Path) -> None:
        self._workload, self._folder = workload, folder
        history = workload.history()
        train(history, parse_config({"events": workload.events_settings()})).save(folder / "models")
        sample = history.drop_columns(["id", "ts"]).slice(0, _PEER_HISTORY_ROWS).to_pylist()
        (folder / "history.json").write_text(json.dumps(sample))

    @contextmanager
    def running(self, name: str, kafka: dict):
        config = self._folder / "config.json"  # JSON is YAML too
        settings = {
            "events": self._workload.events_settings(),
            "kafka": kafka | self._workload.kafka_settings(self._folder),
            "metrics": {"port": 0},
        }
        config.write_text(json.dumps(settings))
        with (self._folder / "log").open("w") as log:
            process = psutil.Popen(self._command(name, config), cwd=self._folder, stderr=log)
        try:
            yield process
        finally:
            if process.poll() is not None:
                sys.exit(f"{name} stopped:\n{(self._folder / 'log').read_text()}")
            process.kill()
            process.wait()

    def _command(self, name: str, config: Path) -> list:
        if name == OURS:
            return [sys.executable, "-m", "streamscore", "serve", "-c", config, "-m", "models"]
        if name == PEER:
            return [_peer_python(), _PEERS / "quix_river.py", config, "history.json"]
        return [sys.executable, _PEERS / "bare_loop.py", config]


def _peer_python() -> Path:
    """Quix Streams pins an older Kafka client, so it gets an environment of its own."""
    python, installed = _PEER_ENVIRONMENT / "bin/python", _PEER_ENVIRONMENT / "installed"
    if not installed.exists():
        venv.create(_PEER_ENVIRONMENT, with_pip=True, symlinks=True)
        install = ["-m", "pip", "install", "--quiet", "-r", _PEERS / "requirements.txt"]
        subprocess.run([python, *install], check=True)
        installed.touch()
    return python
