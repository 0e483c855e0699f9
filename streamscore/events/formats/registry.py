"""Schemas from a Schema Registry, waiting out its failures."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit
from uuid import UUID

from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.error import SchemaRegistryError

from streamscore.config.kafka import SchemaConfig
from streamscore.errors import UserError
from streamscore.events.formats.format import RegistryUnavailableError, UnusableSchemaError

log = logging.getLogger(__name__)

_DEFAULTS = {"timeout": 5, "max.retries": 0}  # retries are ours, so that a stop is heard
_NOT_FOUND_CODES = (40401, 40402, 40403)
_PASSING_STATUSES = (401, 403, 407, 408, 429)
_FIRST_PAUSE, _LONGEST_PAUSE, _STOP_CHECK = 0.1, 10.0, 0.1
_PATIENCE = 20.0
"""Seconds to wait when no caller says whether to go on, as in a command that reads history."""


class SchemaText(NamedTuple):
    name: str
    text: str


class Registry:
    def __init__(self, config: SchemaConfig, keep_waiting: Callable[[], bool] | None) -> None:
        settings = {**_DEFAULTS, **config.registry_properties, **_address(config.registry or "")}
        self._url = settings["url"]
        self._keep_waiting = keep_waiting
        try:
            self._client = SchemaRegistryClient(settings)
        except (ValueError, TypeError, OSError) as error:
            cause = "`proxy` is not a usable URL" if "proxy" in str(error).lower() else error
            raise UserError(f"kafka.schema.registry_properties: {cause}") from None

    def schemas(self, schema_id: int | UUID, kind: str) -> list[SchemaText]:
        """A schema, after all those that it refers to."""
        form = "serialized" if kind == "PROTOBUF" else None
        if isinstance(schema_id, UUID):
            schema = self._ask(partial(self._client.get_schema_by_guid, str(schema_id), fmt=form))
        else:
            schema = self._ask(partial(self._client.get_schema, schema_id, fmt=form))
        if (found := schema.schema_type or "AVRO") != kind:
            raise UnusableSchemaError(f"it is {found}, but kafka.format says {kind.lower()}")
        return self._with_references("streamscore-event.proto", schema, form, set())

    def _with_references(
        self, name: str, schema: Schema, form: str | None, seen: set[str]
    ) -> list[SchemaText]:
        texts = []
        for reference in schema.references or ():
            if (imported := str(reference.name)) not in seen:
                seen.add(imported)
                referred = self._ask(partial(self._referred, reference, form))
                texts += self._with_references(imported, referred, form, seen)
        return [*texts, SchemaText(name, schema.schema_str or "")]

    def _referred(self, reference: Any, form: str | None) -> Schema:
        subject, version = reference.subject, reference.version
        return self._client.get_version(subject, version, deleted=True, fmt=form).schema

    def _ask(self, request: Callable[[], Schema]) -> Schema:
        give_up = time.monotonic() + _PATIENCE
        keep_waiting = self._keep_waiting or (lambda: time.monotonic() < give_up)
        pause = _FIRST_PAUSE
        while True:
            try:
                if (schema := request()).schema_str:
                    return schema
                self._client.clear_caches()  # type: ignore[no-untyped-call]
                problem = "answered with no schema"
            except Exception as error:
                if self._means_not_found(error):
                    raise UnusableSchemaError("the registry doesn't have it") from None
                problem = _described(error)
            problem = f"The Schema Registry at {self._url} {problem}"
            log.warning("%s. No event is lost; trying again in %.1f s.", problem, pause)
            if not _wait(pause, keep_waiting):
                raise RegistryUnavailableError(f"{problem}.")
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _means_not_found(self, error: Exception) -> bool:
        if not isinstance(error, SchemaRegistryError):
            return False
        if error.http_status_code // 100 != 4 or error.http_status_code in _PASSING_STATUSES:
            return False
        # A bare 404 also comes from a wrong path, or from a proxy whose registry is down.
        return error.error_code in _NOT_FOUND_CODES or self._is_up()

    def _is_up(self) -> bool:
        try:
            return "AVRO" in self._client.get_schema_types()
        except Exception:
            return False


def _address(urls: str) -> dict[str, Any]:
    """The client's settings for these URLs, with any password moved out of what gets logged."""
    settings, public = {}, []
    for url in urls.split(","):
        try:
            parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or "@" in parts.path + parts.query + parts.fragment:
            raise UserError(
                "kafka.schema.registry must be a URL such as https://registry:8081. "
                "Give a password as `basic.auth.user.info` in `registry_properties`."
            )
        login, _, host = parts.netloc.rpartition("@")
        public.append(parts._replace(netloc=host).geturl())
        if login:
            settings["basic.auth.user.info"] = unquote(login)
    return {**settings, "url": ",".join(public)}


def _described(error: BaseException) -> str:
    """What went wrong. A reply or an HTTP library's message may quote a secret, so neither is."""
    if isinstance(error, SchemaRegistryError):
        denied = error.http_status_code in (401, 403)
        advice = "the credentials in kafka.schema.registry_properties" if denied else "it"
        return f"answered HTTP {error.http_status_code}: check {advice}"
    cause: BaseException | None = error
    while cause and not isinstance(cause, OSError):
        cause = cause.__cause__ or cause.__context__
    return f"gave no usable answer: {cause or type(error).__name__}"


def _wait(seconds: float, keep_waiting: Callable[[], bool]) -> bool:
    until = time.monotonic() + seconds
    while keep_waiting():
        if time.monotonic() >= until:
            return True
        time.sleep(_STOP_CHECK)
    return False
