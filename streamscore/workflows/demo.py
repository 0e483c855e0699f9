"""The real service on an embedded broker, with generated events and a tally of what it caught."""

import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory

import msgspec

from streamscore.alerts.record import Alert, decode_alert
from streamscore.bundle.folder import ModelFolder
from streamscore.config.kafka import KafkaConfig
from streamscore.config.root import Config
from streamscore.kafka.embedded import embedded_cluster
from streamscore.stream.delivery import Delivery, open_delivery
from streamscore.stream.metrics.names import Name
from streamscore.stream.service import run_service
from streamscore.stream.shell import Shell
from streamscore.training.train import train
from streamscore.workflows import traffic


@dataclass
class Tally:
    """Counts go by planted incident, and by None for normal events."""

    stage: str = "Training one model for each service"
    sent: Counter[str | None] = field(default_factory=Counter)
    alerted: Counter[str | None] = field(default_factory=Counter)
    alerts: list[tuple[Alert, str | None]] = field(default_factory=list)


def run_demo(tally: Tally, rate: int, seconds: float, stop: threading.Event) -> None:
    """Keep `tally` up to date, for another thread to draw."""
    with TemporaryDirectory() as models, embedded_cluster() as kafka:
        config = Config(events=traffic.EVENTS, kafka=kafka)
        train(traffic.history(), config).save(models)
        tally.stage = "Starting the service (the first run compiles it)"
        with _serving(config, ModelFolder(models)) as service, _reading(kafka) as alerts:
            while not service.ready() and not stop.wait(0.1):
                pass
            tally.stage = "Scoring"
            with ThreadPoolExecutor(1) as thread:
                sending = thread.submit(
                    traffic.send_traffic, kafka, rate, seconds, stop, tally.sent
                )
                while not stop.is_set() and not (sending.done() and service.is_through(tally)):
                    _read_alerts(alerts, tally)
                sending.result()


@dataclass(frozen=True)
class _Service:
    shell: Shell
    running: Future[None]

    def ready(self) -> bool:
        self._raise_failure()
        return self.shell.health.why_unready() is None

    def is_through(self, tally: Tally) -> bool:
        """Whether every event sent has been scored, and every alert has been read."""
        self._raise_failure()
        scored, alerts = self._total(Name.EVENTS_TOTAL), self._total(Name.ALERTS_TOTAL)
        return scored >= tally.sent.total() and len(tally.alerts) >= alerts

    def _total(self, name: Name) -> float:
        samples = (each for family in self.shell.registry.collect() for each in family.samples)
        return sum(sample.value for sample in samples if sample.name == name.exported)

    def _raise_failure(self) -> None:
        if self.running.done():
            self.running.result()


@contextmanager
def _serving(config: Config, folder: ModelFolder) -> Iterator[_Service]:
    shell = Shell(threading.Event())
    with ThreadPoolExecutor(1) as thread:
        try:
            yield _Service(shell, thread.submit(run_service, config, folder, shell))
        finally:
            shell.stop.set()


def _reading(kafka: KafkaConfig) -> AbstractContextManager[Delivery]:
    alerts = kafka.topics.alerts
    return open_delivery(kafka, group="demo", source=alerts, outputs=(), stop=threading.Event())


def _read_alerts(alerts: Delivery, tally: Tally) -> None:
    for value in filter(None, alerts.poll().values):
        alert = decode_alert(value)
        planted = traffic.planted_in(msgspec.json.decode(alert.event))
        tally.alerts.append((alert, planted))
        tally.alerted[planted] += 1
    alerts.commit()
