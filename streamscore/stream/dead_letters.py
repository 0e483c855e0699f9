"""A record that can't be read, as it is published: unchanged, with headers that say why."""

from collections.abc import Sequence

from msgspec.structs import replace

from streamscore.alerts.making import record_id
from streamscore.events.batch import Refusal
from streamscore.kafka.records import Outgoing, Record

Header = tuple[str, bytes | None]

HEADER_PREFIX = "streamscore."
TRUNCATED = f"{HEADER_PREFIX}truncated"
"""Marks a dead letter that is not the whole record, and holds the length of the original value."""

LONGEST_MESSAGE = 300


def dead_letter(
    topic: str, group: str, record: Record, headers: Sequence[Header], refusal: Refusal
) -> Outgoing:
    labels = _labels(group, record, refusal)
    labels.append(("streamscore.message", _text(refusal.message[:LONGEST_MESSAGE])))
    original = [header for header in headers if not header[0].startswith(HEADER_PREFIX)]
    return Outgoing(topic, record.key, record.value, original + labels)


def pointer(topic: str, group: str, record: Record, refusal: Refusal) -> Outgoing:
    """A dead letter that says where its record is, and nothing of what it holds."""
    return Outgoing(topic, None, b"", [*_labels(group, record, refusal), _truncated(record.value)])


def shortened(letter: Outgoing, limit: int) -> Outgoing:
    """Our own headers, and as much of the start of the value as fits beside them."""
    labels = [header for header in letter.headers if header[0].startswith(HEADER_PREFIX)]
    bare = Outgoing(letter.topic, None, b"", [*labels, _truncated(letter.value)])
    return replace(bare, value=(letter.value or b"")[: max(limit - bare.size, 0)])


def _labels(group: str, record: Record, refusal: Refusal) -> list[Header]:
    labels: list[Header] = [
        ("streamscore.id", record_id(group, record).encode()),
        ("streamscore.topic", record.topic.encode()),
        ("streamscore.partition", b"%d" % record.partition),
        ("streamscore.offset", b"%d" % record.offset),
        ("streamscore.timestamp", b"%d" % record.timestamp_ms),
        ("streamscore.cause", refusal.cause.encode()),
    ]
    if refusal.field is not None:
        labels.append(("streamscore.field", _text(refusal.field)))
    return labels


def _truncated(value: bytes | None) -> Header:
    return TRUNCATED, b"%d" % len(value or b"")


def _text(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
