"""The messages that a scored batch gives rise to: alerts and dead letters, each made to fit."""

from collections.abc import Iterator
from typing import NamedTuple

from streamscore.alerts.making import AlertMaker
from streamscore.alerts.record import Alert, encode_alert
from streamscore.alerts.shortening import shorter_forms
from streamscore.alerts.traffic import TrafficCounter
from streamscore.config.kafka import KafkaConfig
from streamscore.events.batch import Batch, Cause
from streamscore.events.decoder import Decoder
from streamscore.events.keys import key_name
from streamscore.kafka.records import Outgoing, Records
from streamscore.scoring.scorer import Scorer
from streamscore.scoring.scores import BatchScores
from streamscore.stream.dead_letters import dead_letter, pointer, shortened


class Mail(NamedTuple):
    messages: list[Outgoing]
    shortened: int


class Outbox:
    def __init__(
        self, kafka: KafkaConfig, scorer: Scorer, decoder: Decoder, traffic: TrafficCounter
    ) -> None:
        self._topics = kafka.topics
        self._group = kafka.group
        self._decoder = decoder
        self._fields = scorer.event_fields
        self._maker = AlertMaker(scorer, kafka.group, traffic)

    def mail(self, records: Records, batch: Batch, scores: BatchScores, limit: int) -> Mail:
        """No message takes more than `limit` bytes."""
        event, fields = self._decoder.event, self._fields
        alerts = self._maker.alerts(
            batch, scores, records.record, lambda row: event(records, row, fields)
        )
        messages, cut = [], 0
        for alert in alerts:
            message = self._message(alert)
            if message.size > limit:
                message, cut = self._shorter_message(alert, limit), cut + 1
            messages.append(message)
        for letter in self._dead_letters(records, batch):
            fits = letter.size <= limit
            messages.append(letter if fits else shortened(letter, limit))
            cut += not fits
        return Mail(messages, cut)

    def _message(self, alert: Alert) -> Outgoing:
        key = key_name(tuple(alert.key.values()))
        return Outgoing(self._topics.alerts, key.encode(), encode_alert(alert))

    def _shorter_message(self, alert: Alert, limit: int) -> Outgoing:
        for message in map(self._message, shorter_forms(alert)):
            if message.size <= limit:
                break
        return message

    def _dead_letters(self, records: Records, batch: Batch) -> Iterator[Outgoing]:
        topic, group = self._topics.dead_letters, self._group
        for row, refusal in sorted(batch.refused.items()):
            if refusal.cause is Cause.TOMBSTONE:
                continue
            if self._fields == "all":
                yield dead_letter(topic, group, records.record(row), records.headers(row), refusal)
            else:
                yield pointer(topic, group, records.record(row), refusal)
