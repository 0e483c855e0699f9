"""The same properties secure both clients, and a wrong one is named, on a real broker."""

import json
import logging

import pytest

from streamscore.errors import UserError
from streamscore.kafka.history import read_range
from tests.support.command import streamscore
from tests.support.deliveries import (
    CLIENTS,
    MODES,
    QUICK,
    copy_until,
    delivering,
    kafka_config,
    poll_until,
)
from tests.support.programs import free_port
from tests.support.secure_kafka import PASSWORD, USER, grant, secure_broker, token_endpoint

WRONG = "incorrect-horse"
each_client = pytest.mark.parametrize("client", CLIENTS)


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return tmp_path_factory.mktemp("certificates")


@pytest.fixture(scope="module")
def broker(certificates):
    with secure_broker(certificates) as running:
        yield running


@pytest.fixture(scope="module")
def logins(certificates):
    """Each way to connect: its listener and its properties."""
    tls = {"security.protocol": "SSL", "ssl.ca.location": str(certificates / "broker.pem")}
    mutual = {
        "ssl.certificate.location": str(certificates / f"{USER}.pem"),
        "ssl.key.location": str(certificates / f"{USER}.key"),
        "ssl.key.password": PASSWORD,
    }
    sasl = tls | {"security.protocol": "SASL_SSL"}
    password = sasl | {"sasl.username": USER, "sasl.password": PASSWORD}
    with token_endpoint() as url:
        oauth = {
            "sasl.mechanism": "OAUTHBEARER",
            "sasl.oauthbearer.method": "oidc",
            "sasl.oauthbearer.token.endpoint.url": url,
            "sasl.oauthbearer.client.id": USER,
            "sasl.oauthbearer.client.secret": PASSWORD,
        }
        yield {
            "tls": ("TLS", tls),
            "mutual tls": ("MUTUAL", tls | mutual),
            "no certificate": ("MUTUAL", tls),
            "plain": ("SASL", password | {"sasl.mechanism": "PLAIN"}),
            "scram-256": ("SASL", password | {"sasl.mechanism": "SCRAM-SHA-256"}),
            "scram-512": ("SASL", password | {"sasl.mechanism": "SCRAM-SHA-512"}),
            "oauth": ("SASL", sasl | oauth),
        }


@pytest.fixture
def settings(broker, logins):
    """Fresh topics, on which the user has the least rights that the docs name, or one fewer."""

    def make(login, changes=None, without=None, **mode):
        listener, properties = logins[login]
        section = broker.settings(1, properties=QUICK | properties | (changes or {}), **mode)
        topics, group = section["topics"], section["group"]
        rights = {
            "events": ("TOPIC", topics["events"], "READ"),
            "alerts": ("TOPIC", topics["alerts"], "WRITE"),
            "dead letters": ("TOPIC", topics["dead_letters"], "WRITE"),
            "group": ("GROUP", group, "READ"),
            "transactions": ("TRANSACTIONAL_ID", f"{group}-", "WRITE"),
        }
        grant(broker, [right for name, right in rights.items() if name != without])
        return section | {"bootstrap_servers": broker.nodes[0].addresses[listener]}

    return make


def failure_of(section):
    with pytest.raises(UserError) as raised, delivering(kafka_config(section)) as delivery:
        poll_until(delivery, lambda _: delivery.status.joined)
    return str(raised.value)


@each_client
@pytest.mark.parametrize("login", ["tls", "mutual tls", "plain", "scram-256", "scram-512", "oauth"])
def test_each_login_delivers_and_logs_no_secret(broker, settings, client, login, caplog, capfd):
    caplog.set_level(logging.DEBUG, "streamscore")
    kafka = kafka_config(settings(login, client=client))
    broker.produce(kafka.topics.events, [b"event"])
    with delivering(kafka) as delivery:
        copy_until(delivery, kafka, lambda: delivery.positions == {0: 1})
    assert [message.value() for message in broker.read(kafka.topics.alerts)] == [b"event"]
    assert PASSWORD not in f"{caplog.text} {capfd.readouterr()} {kafka!r}"


@each_client
@pytest.mark.parametrize(
    ("login", "changes", "cause"),
    [
        ("plain", {"sasl.password": WRONG}, "authentication failed"),
        ("scram-512", {"sasl.password": WRONG}, "authentication failed"),
        ("oauth", {"sasl.oauthbearer.client.secret": WRONG}, "no OAuth token"),
        ("tls", {"ssl.ca.location": "stranger.pem"}, "certificate is not trusted"),
        ("tls", {"ssl.ca.location": "absent.pem"}, "ssl.ca.location"),
        ("no certificate", {}, "client certificate"),
        ("mutual tls", {"ssl.key.password": WRONG}, "ssl.key"),
    ],
)
def test_a_wrong_credential_is_named_but_not_shown(
    settings, certificates, monkeypatch, client, login, changes, cause
):
    monkeypatch.chdir(certificates)
    message = failure_of(settings(login, changes, client=client))
    assert cause in message
    assert WRONG not in message
    assert PASSWORD not in message


@each_client
def test_an_address_where_nothing_listens_is_named(client):
    address = f"127.0.0.1:{free_port()}"
    assert f"{address}: no broker answered" in failure_of(
        {"bootstrap_servers": address, "client": client}
    )


@each_client
@pytest.mark.parametrize("without", ["events", "alerts", "group"])
def test_a_missing_right_is_named(settings, client, without):
    section = settings("plain", without=without, client=client)
    message = failure_of(section)
    assert "Access denied" in message
    assert (section["topics"].get(without) or section["group"]) in message


@each_client
def test_a_topic_that_may_be_seen_but_not_written_stops_the_start(broker, settings, client):
    section = settings("plain", without="alerts", client=client)
    grant(broker, [("TOPIC", section["topics"]["alerts"], "READ")])
    assert "not authorized to write to topic" in failure_of(section)


def test_exactly_once_without_its_right_is_named(settings):
    section = settings("plain", without="transactions", delivery="exactly-once")
    assert "not authorized to use the transactional id" in failure_of(section)


@each_client
def test_history_needs_no_right_to_a_group(broker, settings, client):
    kafka = kafka_config(settings("plain", without="group", client=client))
    broker.produce(kafka.topics.events, [b"event"])
    assert [each.values for each in read_range(kafka, kafka.topics.events)] == [[b"event"]]


@pytest.mark.parametrize("mode", MODES)
def test_a_limit_that_the_user_may_not_see_is_found_by_rejections(broker, settings, mode):
    kafka = kafka_config(settings("plain", **MODES[mode]))
    broker.configure(kafka.topics.alerts, {"max.message.bytes": 20_000})
    broker.produce(kafka.topics.events, [b"x" * 50_000])
    with delivering(kafka) as delivery:
        assert delivery.max_message_bytes > 50_000
        copy_until(delivery, kafka, lambda: broker.lag(kafka.group, kafka.topics.events) == 0)
    [message] = broker.read(kafka.topics.alerts, 1)
    assert 10_000 < len(message) < 20_000


def test_serve_with_a_wrong_password_from_the_environment_exits_2(
    settings, ledger_models, tmp_path, monkeypatch
):
    monkeypatch.setenv("KAFKA_PASSWORD", WRONG)
    kafka = settings("scram-512", {"sasl.password": "${KAFKA_PASSWORD}"})
    (tmp_path / "config.yaml").write_text(json.dumps({"kafka": kafka, "metrics": {"port": 0}}))
    done = streamscore("serve", "-c", tmp_path / "config.yaml", "-m", ledger_models, exits=2)
    assert "authentication failed" in done.stderr
    assert WRONG not in done.stderr
