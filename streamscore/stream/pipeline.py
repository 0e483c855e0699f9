"""All that the loop needs to work with one version of the models."""

from collections.abc import Callable
from dataclasses import dataclass

from streamscore.alerts.traffic import TrafficCounter
from streamscore.bundle.bundle import Bundle
from streamscore.config.root import Config
from streamscore.events.decoder import Decoder, open_decoder
from streamscore.events.dicts import DictReader
from streamscore.scoring.scorer import Scorer
from streamscore.stream.metrics.version import VersionMetrics
from streamscore.stream.outbox import Outbox


@dataclass(frozen=True, eq=False)
class Pipeline:
    decoder: Decoder
    scorer: Scorer
    outbox: Outbox
    metrics: VersionMetrics

    @property
    def version(self) -> str:
        return self.scorer.bundle.version


def build_pipeline(
    bundle: Bundle, config: Config, traffic: TrafficCounter, keep_waiting: Callable[[], bool]
) -> Pipeline:
    """Raises `UserError` if the bundle contradicts the config."""
    kafka = config.require_kafka()
    scorer = Scorer.for_config(bundle, config)
    decoder = open_decoder(bundle.events, kafka, keep_waiting)
    _warm_up(scorer, config)
    outbox = Outbox(kafka, scorer, decoder, traffic)
    return Pipeline(decoder, scorer, outbox, VersionMetrics(scorer, config.metrics))


def _warm_up(scorer: Scorer, config: Config) -> None:
    """Load the compiled code now, on counters that are thrown away, so that no event waits."""
    scorer.warm_up()
    batch = DictReader(scorer.bundle.events).batch([{}])
    scores = scorer.score_batch(batch)
    VersionMetrics(scorer, config.metrics).add(batch, scores, now=0)
    TrafficCounter().count(batch.keys, scores.alert, 0.0, [])
