"""Writing to a topic outside any delivery loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

from streamscore.config.kafka import KafkaConfig
from streamscore.kafka.connecting import connect
from streamscore.kafka.records import Outgoing
from streamscore.kafka.topics import require_topic, size_limit

Send = Callable[[Sequence[Outgoing]], None]


@contextmanager
def open_sender(kafka: KafkaConfig, topic: str) -> Iterator[Send]:
    """Yield a function that returns once its messages are acknowledged."""
    with closing(connect(kafka)) as cluster:
        require_topic(cluster, topic, "WRITE", create=kafka.create_topics)
        with closing(cluster.writer(size_limit(cluster, [topic]))) as writer:
            yield writer.write
