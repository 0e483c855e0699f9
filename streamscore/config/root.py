"""The whole config file."""

from streamscore.config.alerts import AlertsConfig
from streamscore.config.curation import CurationConfig
from streamscore.config.events import EventsConfig
from streamscore.config.files import FilesConfig
from streamscore.config.incidents import IncidentsConfig
from streamscore.config.kafka import KafkaConfig
from streamscore.config.metrics import MetricsConfig
from streamscore.config.model import ModelConfig
from streamscore.config.section import Section
from streamscore.config.training import TrainingConfig
from streamscore.errors import UserError


class Config(Section, frozen=True):
    events: EventsConfig | None = None
    files: FilesConfig = FilesConfig()
    model: ModelConfig = ModelConfig()
    training: TrainingConfig = TrainingConfig()
    curation: CurationConfig = CurationConfig()
    alerts: AlertsConfig | None = None
    incidents: IncidentsConfig = IncidentsConfig()
    kafka: KafkaConfig | None = None
    metrics: MetricsConfig = MetricsConfig()

    def require_events(self) -> EventsConfig:
        if self.events is None:
            raise UserError(
                "The config has no `events` section. `streamscore init DATA` proposes one."
            )
        return self.events

    def require_kafka(self) -> KafkaConfig:
        if self.kafka is None:
            raise UserError(
                "The config has no `kafka` section. Add one that names `bootstrap_servers`."
            )
        return self.kafka
