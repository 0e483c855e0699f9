"""A broker with TLS, mutual TLS, SASL and ACLs, and a token endpoint, all on loopback."""

import base64
import json
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)

from tests.support.broker import own_broker

PASSWORD = "correct-horse-battery"
USER = "scorer"
_JAAS = "listener.name.sasl.{}.sasl.jaas.config"
_MODULES = "org.apache.kafka.common.security"


def make_certificates(folder):
    """Self-signed pairs, NAME.pem and NAME.key, whose keys are locked with the password."""

    def openssl(command):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)

    for name in ("broker", USER, "stranger"):
        openssl(
            f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN={name} -days 2 "
            f"-addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem "
            f"-passout pass:{PASSWORD}"
        )
    openssl(
        "pkcs12 -export -in broker.pem -inkey broker.key -out broker.p12 "
        f"-passin pass:{PASSWORD} -passout pass:{PASSWORD}"
    )


@contextmanager
def secure_broker(folder):
    """Listeners TLS, MUTUAL and SASL. The plain listener, which tests use, may do anything."""
    make_certificates(folder)
    scram = f"{_MODULES}.scram.ScramLoginModule required;"
    settings = {
        "ssl.keystore.type": "PKCS12",
        "ssl.keystore.location": folder / "broker.p12",
        "ssl.keystore.password": PASSWORD,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / f"{USER}.pem",
        "listener.name.mutual.ssl.client.auth": "required",
        "ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
        _JAAS.format("plain"): (
            f'{_MODULES}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";'
        ),
        _JAAS.format("scram-sha-256"): scram,
        _JAAS.format("scram-sha-512"): scram,
        _JAAS.format("oauthbearer"): (
            f"{_MODULES}.oauthbearer.OAuthBearerLoginModule required "
            'unsecuredLoginStringClaim_sub="broker";'
        ),
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
    }
    users = [
        f"--add-scram=SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]" for bits in (256, 512)
    ]
    listeners = {"TLS": "SSL", "MUTUAL": "SSL", "SASL": "SASL_SSL"}
    with own_broker(settings=settings, listeners=listeners, format_options=users) as broker:
        yield broker


def grant(broker, rights):
    """Allow the user each (kind of resource, prefix of its name, operation)."""
    bindings = [
        AclBinding(
            ResourceType[kind],
            prefix,
            ResourcePatternType.PREFIXED,
            f"User:{USER}",
            "*",
            AclOperation[operation],
            AclPermissionType.ALLOW,
        )
        for kind, prefix, operation in rights
    ]
    for done in broker.admin.create_acls(bindings).values():
        done.result()


def _encoded(claims):
    return base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")


class _TokenHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = self.rfile.read(int(self.headers["Content-Length"]))
        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        known = self.headers["Authorization"] == f"Basic {login}" and b"client_credentials" in form
        claims = {"sub": USER, "iat": int(time.time()) - 5, "exp": int(time.time()) + 3600}
        token = f"{_encoded({'alg': 'none'})}.{_encoded(claims)}."
        answer = (
            {"access_token": token, "expires_in": 3600} if known else {"error": "invalid_client"}
        )
        self.send_response(200 if known else 401)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@contextmanager
def token_endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), _TokenHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/token"
        finally:
            server.shutdown()
