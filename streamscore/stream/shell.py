"""What surrounds either loop: its endpoints, and a delivery whose state they show."""

import gc
import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import Metric

from streamscore.config.metrics import MetricsConfig
from streamscore.stream.delivery import Delivery, Status
from streamscore.stream.endpoints import serve_endpoints
from streamscore.stream.health import Health
from streamscore.stream.metrics.names import Name

log = logging.getLogger(__name__)

# A batch is tens of thousands of short-lived objects, none of them in a cycle.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000


@dataclass(frozen=True, eq=False)
class _Collector:
    collect: Callable[[], Iterable[Metric]]


class Shell:
    def __init__(self, stop: threading.Event) -> None:
        self.stop = stop
        self.port: int | None = None
        self.health = Health(stop)
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)

    def export(self, families: Callable[[], Iterable[Metric]]) -> None:
        """Add metrics. `families` runs on a scrape's thread, so it must only read."""
        self.registry.register(_Collector(families))

    @contextmanager
    def running(self, delivery: Delivery, topic: str) -> Iterator[None]:
        """Surround the loop itself, once all that it needs is loaded."""
        self.health.status = lambda: delivery.status
        self.export(lambda: _delivery_families(delivery.status, topic))
        thresholds = gc.get_threshold()
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        try:
            yield
        finally:
            gc.set_threshold(*thresholds)
            gc.unfreeze()


@contextmanager
def open_shell(settings: MetricsConfig, stop: threading.Event) -> Iterator[Shell]:
    shell = Shell(stop)
    with serve_endpoints(settings, shell.registry, shell.health) as port:
        shell.port = port
        log.info("Metrics are on %s:%d.", settings.host, port, extra={"port": port})
        yield shell


def _delivery_families(status: Status, topic: str) -> Iterator[Metric]:
    yield Name.JOINED.single(status.joined)
    yield Name.BROKER_REACHABLE.single(status.broker_reachable)
    yield Name.OFFSETS_LOST_TOTAL.single(status.offsets_lost)
    yield Name.LAG_RECORDS.series(((topic, str(number)), lag) for number, lag in status.lag.items())
