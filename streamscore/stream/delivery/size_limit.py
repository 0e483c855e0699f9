"""How large a message may be."""

import logging
from collections.abc import Sequence

from streamscore.errors import StreamscoreError
from streamscore.kafka.client import Cluster, TooLargeError
from streamscore.kafka.records import Outgoing
from streamscore.kafka.topics import FRAMING_BYTES, size_limit

log = logging.getLogger(__name__)
_SMALLEST_USEFUL_BYTES = 1024


class SizeLimit:
    """The output topics' limit where the user may see it, else a guess that rejections lower."""

    def __init__(self, cluster: Cluster, topics: tuple[str, ...]) -> None:
        self._cluster = cluster
        self._topics = topics
        self.bytes = size_limit(cluster, topics)

    @property
    def payload_bytes(self) -> int:
        return self.bytes - FRAMING_BYTES

    def lower(self, sent: Sequence[Outgoing], rejection: TooLargeError) -> None:
        """Raises if smaller messages can't be the cure, since the batch must not be dropped."""
        oversized = any(message.size > self.payload_bytes for message in sent)
        if oversized or self.bytes <= _SMALLEST_USEFUL_BYTES:
            raise StreamscoreError(
                f"{rejection}, and it can't be made smaller. Raise the topic's `max.message.bytes`."
            )
        stated = size_limit(self._cluster, self._topics)
        sent_bytes = sum(message.size + FRAMING_BYTES for message in sent)
        halved = max(min(self.bytes, sent_bytes) // 2, _SMALLEST_USEFUL_BYTES)
        self.bytes = stated if stated < self.bytes else halved
        log.warning("Messages are now kept under %d bytes", self.bytes)
