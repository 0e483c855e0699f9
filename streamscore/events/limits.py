"""The largest and deepest event that is read."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from streamscore.events.batch import Cause, Refusal

MAX_EVENT_BYTES = 16 * 2**20
MAX_DEPTH = 256

TOMBSTONE = Refusal(Cause.TOMBSTONE, "the record is a tombstone")
TOO_LARGE = Refusal(Cause.OVER_LIMIT, f"the event is larger than {MAX_EVENT_BYTES >> 20} MiB")
TOO_DEEP = Refusal(Cause.OVER_LIMIT, f"the event is nested more than {MAX_DEPTH} levels deep")

JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_DEPTH_CHANGE = np.zeros(256, np.int8)
_DEPTH_CHANGE[list(b"[{")] = 1
_DEPTH_CHANGE[list(b"]}")] = -1


def screen(payloads: Sequence[bytes | None], *, json: bool) -> dict[int, Refusal]:
    """The rows that must not reach a parser. A binary format's parser bounds its own depth."""
    refused = {}
    present: Sequence[Any] = payloads
    try:
        sizes = list(map(len, present))
    except TypeError:
        refused = {row: TOMBSTONE for row, payload in enumerate(payloads) if payload is None}
        present = [payload or b"" for payload in payloads]
        sizes = list(map(len, present))
    largest = max(sizes, default=0)
    if largest > MAX_EVENT_BYTES:
        refused |= {row: TOO_LARGE for row, size in enumerate(sizes) if size > MAX_EVENT_BYTES}
    if json and largest > 2 * MAX_DEPTH:
        long = [row for row, size in enumerate(sizes) if 2 * MAX_DEPTH < size <= MAX_EVENT_BYTES]
        refused |= {row: TOO_DEEP for row in long if _is_too_deep(present[row])}
    return refused


def _is_too_deep(payload: bytes) -> bool:
    # `replace` finds a rare byte several times faster than `count` does.
    others = payload.replace(b"{", b"").replace(b"[", b"")
    if len(payload) - len(others) <= MAX_DEPTH:
        return False
    changes = _DEPTH_CHANGE[np.frombuffer(JSON_STRING.sub(b"", payload), np.uint8)]
    return bool(changes.cumsum(dtype=np.int32).max(initial=0) > MAX_DEPTH)
