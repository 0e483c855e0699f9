"""TLS and SASL for kafka-python, from the properties that librdkafka reads."""

import base64
import json
import ssl
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from kafka.errors import KafkaConnectionError
from kafka.net.sasl.oauth import AbstractTokenProvider

from streamscore.errors import UserError
from streamscore.kafka.properties import REQUEST_SECONDS

_OAUTH = "sasl.oauthbearer."
_PASSWORD = ("sasl.username", "sasl.password")
_MECHANISM_NEEDS = {
    "PLAIN": _PASSWORD,
    "SCRAM-SHA-256": _PASSWORD,
    "SCRAM-SHA-512": _PASSWORD,
    "OAUTHBEARER": tuple(
        _OAUTH + name for name in ("method", "client.id", "client.secret", "token.endpoint.url")
    ),
    "AWS_MSK_IAM": (),
}
SECURITY_PROPERTIES = {
    "security.protocol",
    "ssl.ca.location",
    "ssl.ca.pem",
    "ssl.certificate.location",
    "ssl.endpoint.identification.algorithm",
    "ssl.key.location",
    "ssl.key.password",
    "sasl.mechanism",
    *_PASSWORD,
    *_MECHANISM_NEEDS["OAUTHBEARER"],
    _OAUTH + "extensions",
    _OAUTH + "scope",
}


def security_settings(properties: Mapping[str, str]) -> dict[str, Any]:
    protocol = properties.get("security.protocol", "PLAINTEXT").upper()
    if protocol not in ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"):
        raise UserError("`security.protocol` must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.")
    settings: dict[str, Any] = {"security_protocol": protocol}
    if protocol.endswith("SSL"):
        settings["ssl_context"] = _tls(properties)
    if protocol.startswith("SASL"):
        settings |= _sasl(properties)
    return settings


def _tls(properties: Mapping[str, str]) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = properties.get("ssl.endpoint.identification.algorithm") != "none"
    location, pem = properties.get("ssl.ca.location"), properties.get("ssl.ca.pem")
    try:
        if location and Path(location).is_dir():
            context.load_verify_locations(capath=location, cadata=pem)
        elif location or pem:
            context.load_verify_locations(location, cadata=pem)
        else:
            context.load_default_certs()
    except OSError as error:
        raise UserError(f"Can't load `ssl.ca.location` or `ssl.ca.pem`: {error}") from None
    try:
        if certificate := properties.get("ssl.certificate.location"):
            password = properties.get("ssl.key.password", "")  # None would prompt for one
            context.load_cert_chain(certificate, properties.get("ssl.key.location"), password)
    except OSError as error:
        raise UserError(
            "Can't load `ssl.certificate.location` with `ssl.key.location` and "
            f"`ssl.key.password`: {error}"
        ) from None
    return context


def _sasl(properties: Mapping[str, str]) -> dict[str, Any]:
    mechanism = properties.get("sasl.mechanism")
    if mechanism not in _MECHANISM_NEEDS:
        raise UserError(f"`sasl.mechanism` must be one of {', '.join(_MECHANISM_NEEDS)}.")
    if missing := [name for name in _MECHANISM_NEEDS[mechanism] if not properties.get(name)]:
        raise UserError(f"{mechanism} needs {', '.join(missing)} in `kafka.properties`.")
    return {
        "sasl_mechanism": mechanism,
        "sasl_plain_username": properties.get("sasl.username"),
        "sasl_plain_password": properties.get("sasl.password"),
        "sasl_oauth_token_provider": _Tokens(properties) if mechanism == "OAUTHBEARER" else None,
    }


class _Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """OAuth's client credentials grant (RFC 6749, section 4.4)."""

    def __init__(self, properties: Mapping[str, str]) -> None:
        if properties[_OAUTH + "method"].lower() != "oidc":
            raise UserError(f"kafka-python can honour only `{_OAUTH}method: oidc`.")
        self._oauth = {name.removeprefix(_OAUTH): value for name, value in properties.items()}
        self._token = ""
        self._renew_at = 0.0

    def token(self) -> str:
        if time.monotonic() >= self._renew_at:
            try:
                with urlopen(self._request(), timeout=REQUEST_SECONDS) as response:
                    grant = json.load(response)
                self._token = grant["access_token"]
                self._renew_at = time.monotonic() + 0.8 * float(grant.get("expires_in", 0))
            except (OSError, ValueError, KeyError) as error:
                raise KafkaConnectionError(f"the token endpoint gave no token: {error}") from None
        return self._token

    def extensions(self) -> dict[str, str]:
        pairs = (pair.partition("=") for pair in self._oauth.get("extensions", "").split(","))
        return {name.strip(): value for name, _, value in pairs if name}

    def _request(self) -> Request:
        form = {"grant_type": "client_credentials"}
        if scope := self._oauth.get("scope"):
            form["scope"] = scope
        request = Request(self._oauth["token.endpoint.url"], urlencode(form).encode())
        login = f"{self._oauth['client.id']}:{self._oauth['client.secret']}".encode()
        request.add_unredirected_header(
            "Authorization", f"Basic {base64.b64encode(login).decode()}"
        )
        return request
