from msgspec.structs import replace

from streamscore.alerts.incidents.backtest import incidents_in
from streamscore.alerts.incidents.record import encode_incident
from streamscore.alerts.record import Source
from streamscore.config import parse_config
from streamscore.config.incidents import IncidentsConfig
from streamscore.kafka.records import Checkpoint
from streamscore.stream.incidents.recovery import incidents_to_resume
from tests.support.alerts import START, attack

(INCIDENT,) = incidents_in(attack(START, 10), IncidentsConfig())


def record(kafka, name, status, offset, partition=0):
    source = Source(kafka["topics"]["alerts"], partition, offset)
    return encode_incident(
        replace(INCIDENT, id=name, status=status, alerts=offset, counted_to=source)
    )


def resumed(kafka):
    found = incidents_to_resume(parse_config({"kafka": kafka}).kafka, {0: Checkpoint(50)})
    return {each.id: (each.status, each.alerts) for each in found}


def test_a_frozen_workers_late_records_neither_reopen_nor_rewind_an_incident(broker):
    kafka = broker.settings(partitions=1)
    published = [
        record(kafka, "long over", "close", 20),
        record(kafka, "just over", "close", 60),
        record(kafka, "going on", "update", 70),
        record(kafka, "elsewhere", "open", 70, partition=1),
        *(record(kafka, name, "update", 10) for name in ("long over", "just over", "going on")),
        b"not an incident",
    ]
    broker.produce(kafka["topics"]["incidents"], published)
    assert resumed(kafka) == {"just over": ("close", 60), "going on": ("update", 70)}


def test_a_dead_workers_transaction_hides_no_incident(broker):
    kafka = broker.settings(partitions=1, delivery="exactly-once")
    topic = kafka["topics"]["incidents"]
    dead = broker.producer({"transactional.id": topic, "transaction.timeout.ms": 2000})
    dead.init_transactions()
    dead.begin_transaction()
    dead.produce(topic, record(kafka, "aborted", "open", 60))
    dead.flush()
    broker.produce(topic, [record(kafka, "committed", "open", 70)])
    assert resumed(kafka) == {"committed": ("open", 70)}
