"""A list of librdkafka's messages as `Records`."""

from collections.abc import Sequence
from typing import cast

from confluent_kafka import Message

from streamscore.kafka.records import Record


class Messages:
    def __init__(self, topic: str, messages: list[Message]) -> None:
        self._topic = topic
        self._messages = messages
        self.values = list(map(Message.value, messages))

    def record(self, row: int) -> Record:
        message = self._messages[row]
        return Record(
            self._topic,
            message.partition(),  # type: ignore[arg-type]  # None only on an error
            message.offset(),  # type: ignore[arg-type]
            message.timestamp()[1],
            message.key(),
            message.value(),
        )

    def keys(self) -> Sequence[bytes | None]:
        return list(map(Message.key, self._messages))

    def headers(self, row: int) -> Sequence[tuple[str, bytes | None]]:
        try:
            return cast("list[tuple[str, bytes | None]]", self._messages[row].headers() or [])
        except (SystemError, UnicodeDecodeError):  # a name that isn't UTF-8 spoils them all
            return []
