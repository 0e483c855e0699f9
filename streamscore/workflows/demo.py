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

    stage: str = "Training a model for each service (the first run also compiles code)"
    sent: Counter[str | None] = field(default_factory=Counter)
    alerted: Counter[str | None] = field(default_factory=Counter)
    alerts: list[tuple[Alert, str | None]] = field(default_factory=list)


def run_demo(tally: Tally, rate: int, seconds: float) -> None:
    """Keep `tally` up to date, for another thread to draw."""
    with TemporaryDirectory() as models, embedded_cluster() as kafka:
        config = Config(events=traffic.EVENTS, kafka=kafka)
        train(traffic.history(), config).save(models)
        tally.stage = "Starting the service"
        shell = Shell(threading.Event())
        with ThreadPoolExecutor() as threads, _reading(kafka) as alerts, _stopping(shell.stop):
            service = _Service(
                shell, threads.submit(run_service, config, ModelFolder(models), shell)
            )
            while not service.is_ready():
                _read_alerts(alerts, tally)
            tally.stage = "Scoring"
            sending = threads.submit(
                traffic.send_traffic, kafka, rate, seconds, shell.stop, tally.sent
            )
            while not service.is_through(tally, sending):
                _read_alerts(alerts, tally)


@dataclass(frozen=True)
class _Service:
    shell: Shell
    running: Future[None]

    def is_ready(self) -> bool:
        self._raise_failure()
        return self.shell.health.why_unready() is None

    def is_through(self, tally: Tally, sending: Future[None]) -> bool:
        """Whether every event sent has been scored, and every alert has been read."""
        self._raise_failure()
        if not sending.done():
            return False
        sending.result()
        # The embedded broker keeps little, so at a high rate it may drop events unread.
        ended = self._total(Name.EVENTS_TOTAL) + self._total(Name.OFFSETS_LOST_TOTAL)
        return ended >= tally.sent.total() and len(tally.alerts) >= self._total(Name.ALERTS_TOTAL)

    def _total(self, name: Name) -> float:
        samples = (each for family in self.shell.registry.collect() for each in family.samples)
        return sum(sample.value for sample in samples if sample.name == name.exported)

    def _raise_failure(self) -> None:
        if self.running.done():
            self.running.result()


@contextmanager
def _stopping(stop: threading.Event) -> Iterator[None]:
    """However the demo ends, Ctrl-C included, its threads end too."""
    try:
        yield
    finally:
        stop.set()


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
