"""The messages that a scored batch gives rise to: alerts and dead letters, each made to fit."""

from functools import cache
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
        alerts = self._alerts(records, batch, scores, limit)
        letters = self._dead_letters(records, batch, limit)
        return Mail(alerts.messages + letters.messages, alerts.shortened + letters.shortened)

    def _alerts(self, records: Records, batch: Batch, scores: BatchScores, limit: int) -> Mail:
        event, fields, topic = self._decoder.event, self._fields, self._topics.alerts
        alerts = self._maker.alerts(
            batch, scores, records.record, lambda row: event(records, row, fields)
        )
        messages, cut, kafka_key = [], 0, cache(_kafka_key)
        for alert in alerts:
            key, value = kafka_key(*alert.key.values()), encode_alert(alert)
            if len(key) + len(value) > limit:
                key, value = _shorter(alert, limit)
                cut += 1
            messages.append(Outgoing(topic, key, value))
        return Mail(messages, cut)

    def _dead_letters(self, records: Records, batch: Batch, limit: int) -> Mail:
        messages, cut, topic = [], 0, self._topics.dead_letters
        for row, refusal in sorted(batch.refused.items()):
            if refusal.cause is Cause.TOMBSTONE:
                continue
            record = records.record(row)
            if self._fields == "all":
                letter = dead_letter(topic, self._group, record, records.headers(row), refusal)
            else:
                letter = pointer(topic, self._group, record, refusal)
            if letter.size > limit:
                letter = shortened(letter, limit)
                cut += 1
            messages.append(letter)
        return Mail(messages, cut)


def _kafka_key(*parts: str | None) -> bytes:
    return key_name(parts).encode()


def _shorter(alert: Alert, limit: int) -> tuple[bytes, bytes]:
    for form in shorter_forms(alert):
        key, value = _kafka_key(*form.key.values()), encode_alert(form)
        if len(key) + len(value) <= limit:
            break
    return key, value
