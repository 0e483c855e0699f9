"""The client properties that a user may not change, whichever client is chosen."""

from collections.abc import Mapping

from streamscore.errors import UserError

_EARLY_COMMIT = "offsets would be committed before their alerts are safe"
_WEAK_WRITE = "an acknowledged alert could be lost"

# The values that are accepted, because they change nothing, and why no other is.
_RESTRICTED: dict[str, tuple[tuple[str, ...], str]] = {
    "enable.auto.commit": (("false",), _EARLY_COMMIT),
    "auto.commit.enable": (("false",), _EARLY_COMMIT),
    "enable.auto.offset.store": (("false",), _EARLY_COMMIT),
    "acks": (("all", "-1"), _WEAK_WRITE),
    "request.required.acks": (("all", "-1"), _WEAK_WRITE),
    "enable.idempotence": (("true",), "a retry could double or reorder alerts"),
    "isolation.level": (("read_committed",), "aborted events would be scored"),
    "check.crcs": (("true",), "damaged events would be scored"),
    "enable.partition.eof": (("false",), "streamscore has no use for it"),
    "delivery.report.only.error": ((), "streamscore checks deliveries itself"),
    "allow.auto.create.topics": (("false",), "`kafka.create_topics` does that"),
    "transactional.id": ((), "each worker needs its own, which `kafka.delivery` arranges"),
    "message.max.bytes": ((), "the topics' own `max.message.bytes` sets it"),
    "queue.buffering.max.messages": ((), "the size of a batch bounds the queue"),
    "queue.buffering.max.kbytes": ((), "the size of a batch bounds the queue"),
    "group.id": ((), "`kafka.group` sets it"),
    "bootstrap.servers": ((), "`kafka.bootstrap_servers` sets it"),
    "metadata.broker.list": ((), "`kafka.bootstrap_servers` sets it"),
    "sasl.jaas.config": ((), "only Java reads it; use `sasl.username` and `sasl.password`"),
}


def as_text(value: str | int | bool) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def check_properties(properties: Mapping[str, str]) -> None:
    for name, value in properties.items():
        # librdkafka also takes some names with a prefix.
        accepted, reason = _RESTRICTED.get(name.removeprefix("topic."), ((value.lower(),), ""))
        if value.lower() not in accepted:
            raise UserError(f"Remove `{name}` from `kafka.properties`: {reason}")
    if properties.get("auto.offset.reset", "earliest") not in ("earliest", "latest"):
        raise UserError("`auto.offset.reset` in `kafka.properties` must be earliest or latest")
    _check_protocol(properties)


def _check_protocol(properties: Mapping[str, str]) -> None:
    """A client would ignore such a property, and connect without the protection it asks for."""
    protocol = properties.get("security.protocol", "PLAINTEXT").upper()
    for name in properties:
        layer = name.partition(".")[0].upper()
        if layer in ("SSL", "SASL") and layer not in protocol:
            raise UserError(
                f"`{name}` in `kafka.properties` needs a `security.protocol` with {layer} in it, "
                "such as SASL_SSL"
            )


def is_fixed(name: str) -> bool:
    """Whether streamscore, and not the user, sets this property on the client."""
    return name.removeprefix("topic.") in {*_RESTRICTED, "auto.offset.reset"}
