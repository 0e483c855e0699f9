"""The cluster, its topics and the delivery promise."""

from typing import Literal

import msgspec

from streamscore.config.kafka_properties import as_text, check_properties
from streamscore.config.section import Section
from streamscore.errors import UserError

_MAY_BE_SECRET = ("properties", "registry", "registry_properties")


class Topics(Section, frozen=True):
    events: str = "events"
    alerts: str = "alerts"
    dead_letters: str = "dead-letters"
    incidents: str = "incidents"

    def __post_init__(self) -> None:
        names = msgspec.structs.astuple(self)
        if len(set(names)) < len(names):
            raise UserError("Each topic needs a name of its own, or output would be read as input")


class _WithSecrets(Section, frozen=True):
    """Settings that can be printed without the values that may hold a credential."""

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return [
            (name, "[hidden]" if value and name in _MAY_BE_SECRET else value)
            for name, value in msgspec.structs.asdict(self).items()
        ]

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.__rich_repr__())
        return f"{type(self).__name__}({settings})"


class SchemaConfig(_WithSecrets, frozen=True):
    """Where the events' schema comes from: a registry or a local file."""

    registry: str | None = None
    registry_properties: dict[str, str | int | bool] = {}
    file: str | None = None
    message: str | None = None
    framed: bool = False


class KafkaConfig(_WithSecrets, frozen=True):
    bootstrap_servers: str = "localhost:9092"
    group: str = "streamscore"
    topics: Topics = Topics()
    format: Literal["json", "avro", "protobuf"] = "json"
    schema: SchemaConfig = SchemaConfig()
    client: Literal["librdkafka", "kafka-python"] = "librdkafka"
    delivery: Literal["at-least-once", "exactly-once"] = "at-least-once"
    create_topics: bool = False
    properties: dict[str, str | int | bool] = {}

    def __post_init__(self) -> None:
        check_properties(self.text_properties)
        if not self.group or not self.bootstrap_servers:
            raise UserError("`group` and `bootstrap_servers` can't be empty")
        if self.delivery == "exactly-once" and self.client == "kafka-python":
            raise UserError(
                "`delivery: exactly-once` needs `client: librdkafka`. kafka-python commits an "
                "aborted transaction's offsets with the next transaction, which loses alerts, "
                "and its evicted workers are not fenced, which doubles them"
            )

    @property
    def text_properties(self) -> dict[str, str]:
        return {name: as_text(value) for name, value in self.properties.items()}
