"""The scoring service: its parts put together."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from prometheus_client.core import Metric

from streamscore.alerts.traffic import TrafficCounter
from streamscore.bundle.folder import ModelFolder
from streamscore.config.root import Config
from streamscore.events.formats.format import RegistryUnavailableError
from streamscore.stream.batching import batched_for
from streamscore.stream.delivery import open_delivery
from streamscore.stream.following import checking
from streamscore.stream.loop import score_until
from streamscore.stream.metrics.names import Name
from streamscore.stream.metrics.scoring import ScoringMetrics
from streamscore.stream.pipeline import build_pipeline
from streamscore.stream.shell import Shell
from streamscore.stream.versions import Versions

log = logging.getLogger(__name__)


def run_service(config: Config, folder: ModelFolder, shell: Shell, *, shadow: bool = False) -> None:
    """Score the events topic until the shell is told to stop."""
    kafka = config.require_kafka()
    build = partial(
        build_pipeline,
        config=config,
        traffic=TrafficCounter(),
        keep_waiting=shell.health.keep_waiting_for_registry,
    )
    versions = Versions(folder, build, shadow=shadow)
    kafka = batched_for(kafka, len(versions.current.scorer.bundle.models))
    metrics = ScoringMetrics()
    if not shadow and (notice := folder.notice()):
        log.warning(notice)

    def families() -> Iterator[Metric]:
        yield Name.REGISTRY_REACHABLE.single(shell.health.registry_reachable)
        yield from metrics.families()
        yield from versions.families()
        yield from versions.current.metrics.families(time.monotonic())

    shell.export(families)
    source, outputs = kafka.topics.events, (kafka.topics.alerts, kafka.topics.dead_letters)
    with (
        open_delivery(
            kafka, group=kafka.group, source=source, outputs=outputs, stop=shell.stop
        ) as delivery,
        checking(versions.check),
        shell.running(delivery, source),
        suppress(RegistryUnavailableError),  # Stopped in an outage: the batch stays uncommitted.
    ):
        log.info("Scoring %s into %s, in group %s.", source, kafka.topics.alerts, kafka.group)
        score_until(shell.stop, delivery, versions, metrics)
    log.info("Stopped.")
