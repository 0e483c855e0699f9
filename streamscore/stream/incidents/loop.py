"""The incident loop."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress

from msgspec.structs import replace

from streamscore.alerts.incidents.record import Incident, encode_incident
from streamscore.alerts.shortening import shorter_forms
from streamscore.config.kafka import KafkaConfig
from streamscore.config.root import Config
from streamscore.kafka.records import Checkpoint, Outgoing
from streamscore.stream.delivery import Delivery, Status, open_delivery
from streamscore.stream.delivery.patience import Patience, StoppedError
from streamscore.stream.incidents.alertmanager import Alertmanager
from streamscore.stream.incidents.desk import Desk
from streamscore.stream.incidents.recovery import incidents_to_resume
from streamscore.stream.shell import Shell

log = logging.getLogger(__name__)


def run_incidents(config: Config, shell: Shell) -> None:
    """Group the alerts topic into incidents until the shell is told to stop."""
    kafka, settings = config.require_kafka(), config.incidents
    source, output, group = kafka.topics.alerts, kafka.topics.incidents, f"{kafka.group}-incidents"
    alertmanager = Alertmanager(settings.alertmanager) if settings.alertmanager else None
    desk = Desk(settings, alertmanager)
    shell.export(desk.families)
    with (
        open_delivery(
            kafka, group=group, source=source, outputs=(output,), stop=shell.stop
        ) as delivery,
        alertmanager.pushing() if alertmanager else nullcontext(),
        shell.running(delivery, source),
        suppress(StoppedError),
    ):
        log.info("Grouping %s into %s, in group %s.", source, output, group)
        _group_until_stopped(shell, kafka, delivery, desk)
    log.info("Stopped.")


def _group_until_stopped(shell: Shell, kafka: KafkaConfig, delivery: Delivery, desk: Desk) -> None:
    clock, topic = _listening_clock(delivery), kafka.topics.incidents
    patience = _healthy_patience(shell, delivery)
    while not shell.stop.is_set():
        records = delivery.poll()
        resumed = _recover(kafka, delivery.changes.assigned, patience)
        now = next(clock)
        desk.follow(delivery.changes, resumed, now)
        desk.read(records, now)
        news = desk.news(now)
        delivery.publish([_message(topic, each, delivery.max_message_bytes) for each in news])
        delivery.commit(desk.partitions.checkpoints(delivery.positions, now))
        # A failed write gives up every partition, and its news will be made again.
        if delivery.positions:
            desk.announce(news)


def _healthy_patience(shell: Shell, delivery: Delivery) -> Patience:
    """Waiting with it counts as activity, since a restart would only begin the wait again."""
    patience = Patience(shell.stop)

    def status() -> Status:
        known = delivery.status
        return replace(known, last_activity=max(known.last_activity, patience.last_activity))

    shell.health.status = status
    return patience


def _recover(
    kafka: KafkaConfig, assigned: Mapping[int, Checkpoint], patience: Patience
) -> list[Incident]:
    if not assigned:
        return []
    return patience.retry(lambda: patience.wait(lambda: incidents_to_resume(kafka, assigned)))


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
