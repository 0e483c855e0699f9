"""Checks on topics before any work starts, since clients report trouble late or never."""

import time
from collections.abc import Iterable
from typing import Literal

from streamscore.errors import UserError
from streamscore.kafka.causes import denied
from streamscore.kafka.client import Cluster

DEFAULT_SIZE_LIMIT = 1_000_000
FRAMING_BYTES = 128
"""What a batch of one record adds to its key, value and headers, rounded up."""


def require_topic(
    cluster: Cluster, name: str, operation: Literal["READ", "WRITE"], *, create: bool = False
) -> int:
    """Return the number of partitions."""
    partitions = cluster.partition_count(name)
    if partitions is None and create:
        cluster.create(name)
    # A new topic takes a moment to reach every broker.
    deadline = time.monotonic() + (5 if create else 0.5)
    while partitions is None and time.monotonic() < deadline:
        time.sleep(0.1)
        partitions = cluster.partition_count(name)
    if partitions is None:
        raise UserError(
            f"Topic {name!r} does not exist. Check its name, create it, or set "
            "`kafka.create_topics: true`."
        )
    allowed = cluster.operations(name)
    if allowed and operation not in allowed:
        verb = "read" if operation == "READ" else "write to"
        raise denied(f"{verb} topic {name!r}", f"it may only {', '.join(sorted(allowed))}")
    return partitions


def size_limit(cluster: Cluster, topics: Iterable[str]) -> int:
    """The largest batch that all these topics accept, as far as can be known."""
    limits = (cluster.size_limit(topic) or DEFAULT_SIZE_LIMIT for topic in topics)
    return min(limits, default=DEFAULT_SIZE_LIMIT)
