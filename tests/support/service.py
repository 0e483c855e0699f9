"""The scoring service on a thread, watched from outside as Prometheus and Kubernetes would."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from prometheus_client.parser import text_string_to_metric_families

from streamscore.bundle.folder import ModelFolder
from streamscore.config.loading import parse_config
from streamscore.stream.service import run_service
from streamscore.stream.shell import open_shell
from tests.support.programs import get
from tests.support.waiting import eventually


class Endpoints:
    def __init__(self, port, raise_failure=lambda: None):
        self._port = port
        self._raise_failure = raise_failure

    def get(self, path):
        self._raise_failure()
        return get(self._port, path)

    def samples(self):
        status, text = self.get("/metrics")
        assert status == 200, text
        return [each for family in text_string_to_metric_families(text) for each in family.samples]

    def series(self, name):
        """A metric's values, by their label values."""
        found = [each for each in self.samples() if each.name == f"streamscore_{name}"]
        return {",".join(each.labels.values()): each.value for each in found}

    def total(self, name):
        return sum(self.series(name).values())

    def wait_for(self, name, total):
        eventually(lambda: self.total(name) >= total, f"{name} to reach {total}")
        assert self.total(name) == total

    def wait_until_ready(self):
        eventually(lambda: self.get("/readyz")[0] == 200, "the service to be ready")


@contextmanager
def serving(models, kafka, *, shadow=False, metrics=None, **sections):
    config = parse_config({"kafka": kafka, "metrics": {"port": 0} | (metrics or {})} | sections)
    with open_shell(config.metrics, threading.Event()) as shell, ThreadPoolExecutor(1) as thread:
        running = thread.submit(run_service, config, ModelFolder(models), shell, shadow=shadow)
        try:
            yield Endpoints(shell.port, lambda: running.done() and running.result())
        finally:
            shell.stop.set()
        running.result()
