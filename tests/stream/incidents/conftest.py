import json
import subprocess

import pytest

from streamscore.alerts.record import encode_alert
from tests.support.command import COMMAND
from tests.support.programs import background, fetch, free_port
from tests.support.service import Endpoints
from tests.support.waiting import eventually

QUICK_TAKEOVER = {"session.timeout.ms": 3000, "heartbeat.interval.ms": 300}


class Deployment:
    """Fresh topics, and `streamscore incidents` processes on them."""

    def __init__(self, broker, folder):
        self.broker, self._folder = broker, folder
        self.kafka = broker.settings(partitions=2, properties=QUICK_TAKEOVER)

    def worker(self, **incidents):
        self._port = port = free_port()
        self.endpoints = Endpoints(port)
        config = self._folder / f"{port}.yaml"
        settings = {"kafka": self.kafka, "incidents": incidents, "metrics": {"port": port}}
        config.write_text(json.dumps(settings))
        return background(*COMMAND, "incidents", "-c", config, stdin=subprocess.DEVNULL)

    def send(self, alerts, partition=0):
        values = [each if isinstance(each, bytes | None) else encode_alert(each) for each in alerts]
        self.broker.produce(self.kafka["topics"]["alerts"], values, partition=partition)

    def open_on_newest_worker(self):
        return fetch(self._port, "/healthz") and self.endpoints.total("incidents_open")

    def records(self, status=None):
        published = self.broker.read_json(self.kafka["topics"]["incidents"])
        return [record for record in published if status in (None, record["status"])]

    def wait_for(self, status, count):
        eventually(lambda: len(self.records(status)) >= count, f"{count} {status} records")
        return self.records(status)


@pytest.fixture
def deployment(broker, tmp_path):
    return Deployment(broker, tmp_path)
