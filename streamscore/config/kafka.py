"""The cluster, its topics and the delivery promise."""

from typing import Literal

from streamscore.config.section import Section


class Topics(Section, frozen=True):
    events: str = "events"
    alerts: str = "alerts"
    dead_letters: str = "dead-letters"
    incidents: str = "incidents"


class SchemaConfig(Section, frozen=True):
    """Where the events' schema comes from: a registry or a local file."""

    registry: str | None = None
    registry_properties: dict[str, str | int | bool] = {}
    file: str | None = None
    message: str | None = None


class KafkaConfig(Section, frozen=True):
    bootstrap_servers: str = "localhost:9092"
    group: str = "streamscore"
    topics: Topics = Topics()
    format: Literal["json", "avro", "protobuf"] = "json"
    schema: SchemaConfig = SchemaConfig()
    client: Literal["librdkafka", "kafka-python"] = "librdkafka"
    delivery: Literal["at-least-once", "exactly-once"] = "at-least-once"
    create_topics: bool = False
    properties: dict[str, str | int | bool] = {}
