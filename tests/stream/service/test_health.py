import io
import json
import struct
import threading

import fastavro

from streamscore.stream import health
from streamscore.stream.outbox import Outbox
from tests.support.broker import own_broker
from tests.support.generated import attack
from tests.support.registry import RegistryStub
from tests.support.service import serving
from tests.support.waiting import eventually


def wait_until_unready(service, reason):
    eventually(lambda: service.get("/readyz") == (503, f"{reason}\n"), reason)


def test_a_broker_outage_is_healthy_but_not_ready_until_it_ends(models):
    with own_broker() as broker:
        kafka = broker.settings(partitions=1)
        with serving(models, kafka) as service:
            service.wait_until_ready()
            broker.nodes[0].kill()
            wait_until_unready(service, "no broker is reachable")
            assert service.get("/healthz")[0] == 200
            assert service.series("broker_reachable") == {"": 0}
            assert service.series("lag_records") == {}

            broker.nodes[0].start()
            service.wait_until_ready()
            broker.produce(kafka["topics"]["events"], [attack()])
            service.wait_for("events_total", 1)


def test_a_registry_outage_is_waited_out_and_a_stop_during_it_commits_nothing(
    broker, models, kafka, send, alerts, dead_letters
):
    fields = [{"name": "service", "type": "string"}, {"name": "bytes_in", "type": "double"}]
    schema = {"type": "record", "name": "Connection", "fields": fields}
    body = io.BytesIO()
    fastavro.schemaless_writer(body, schema, {"service": "dns", "bytes_in": 1e12})

    with RegistryStub() as registry:
        _, known = registry.answer("/subjects/events/versions", {"schema": json.dumps(schema)})
        send([struct.pack(">bI", 0, known["id"]) + body.getvalue()])
        kafka |= {"format": "avro", "schema": {"registry": registry.url}}
        registry.failure = 503
        with serving(models, kafka) as service:
            wait_until_unready(service, "waiting for the schema registry")
        assert broker.lag(kafka["group"], kafka["topics"]["events"]) == 1

        with serving(models, kafka) as service:
            wait_until_unready(service, "waiting for the schema registry")
            assert service.get("/healthz")[0] == 200
            assert service.series("registry_reachable") == {"": 0}
            registry.failure = None
            service.wait_for("events_total", 1)
            assert service.get("/readyz")[0] == 200

    assert (len(alerts()), dead_letters()) == (1, [])


def test_a_loop_that_hangs_is_unhealthy(models, kafka, send, monkeypatch):
    released, mail = threading.Event(), Outbox.mail
    monkeypatch.setattr(Outbox, "mail", lambda *given: released.wait(120) and mail(*given))
    monkeypatch.setattr(health, "STALLED_AFTER_SECONDS", 1)
    with serving(models, kafka) as service:
        service.wait_until_ready()
        send([attack()])
        eventually(lambda: "has not turned" in service.get("/healthz")[1])
        released.set()
        eventually(lambda: service.get("/healthz")[0] == 200)
        assert service.get("/elsewhere")[0] == 404
