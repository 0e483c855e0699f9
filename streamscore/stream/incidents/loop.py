"""The incident loop."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import nullcontext

from msgspec.structs import replace

from streamscore.alerts.incidents.record import Incident, encode_incident
from streamscore.alerts.shortening import shorter_forms
from streamscore.config.root import Config
from streamscore.kafka.records import Outgoing
from streamscore.stream.delivery import Delivery, open_delivery
from streamscore.stream.incidents.alertmanager import Alertmanager
from streamscore.stream.incidents.desk import Desk
from streamscore.stream.shell import Shell

log = logging.getLogger(__name__)


def run_incidents(config: Config, shell: Shell) -> None:
    """Group the alerts topic into incidents until the shell is told to stop."""
    kafka, settings = config.require_kafka(), config.incidents
    source, output, group = kafka.topics.alerts, kafka.topics.incidents, f"{kafka.group}-incidents"
    alertmanager = Alertmanager(settings.alertmanager) if settings.alertmanager else None
    desk = Desk(kafka, settings, alertmanager)
    shell.export(desk.families)
    with (
        open_delivery(
            kafka, group=group, source=source, outputs=(output,), stop=shell.stop
        ) as delivery,
        alertmanager.pushing() if alertmanager else nullcontext(),
        shell.running(delivery, source),
    ):
        log.info("Grouping %s into %s, in group %s.", source, output, group)
        _group_until(shell.stop, delivery, desk, output)
    log.info("Stopped.")


def _group_until(stop: threading.Event, delivery: Delivery, desk: Desk, topic: str) -> None:
    clock = _listening_clock(delivery)
    while not stop.is_set():
        records = delivery.poll()
        now = next(clock)
        desk.follow(delivery.changes)
        desk.read(records, now)
        news = desk.news(now)
        delivery.publish([_message(topic, each, delivery.max_message_bytes) for each in news])
        delivery.commit(desk.partitions.checkpoints(delivery.positions, now))
        desk.announce(news)


def _listening_clock(delivery: Delivery) -> Iterator[float]:
    """Seconds in which alerts could have arrived. An outage or a stall is not a quiet topic."""
    listened, last = 0.0, time.monotonic()
    while True:
        status, now = delivery.status, time.monotonic()
        if status.joined and status.broker_reachable:
            listened += min(now - last, 1.0)
        last = now
        yield listened


def _message(topic: str, incident: Incident, max_bytes: int) -> Outgoing:
    key, value = incident.id.encode(), encode_incident(incident)
    for example in shorter_forms(incident.example):
        if len(key) + len(value) > max_bytes:
            value = encode_incident(replace(incident, example=example))
    return Outgoing(topic, key, value)
