"""The floor: a librdkafka loop that only reads and commits. Run as `python bare_loop.py CONFIG`."""

import gc
import json
import sys
from pathlib import Path

from confluent_kafka import Consumer, Message

kafka = json.loads(Path(sys.argv[1]).read_text())["kafka"]
consumer = Consumer(
    {
        "bootstrap.servers": kafka["bootstrap_servers"],
        "group.id": kafka["group"],
        "auto.offset.reset": "earliest",
        "enable.auto.commit": False,
        "fetch.queue.backoff.ms": 5,
    }
)
consumer.subscribe([kafka["topics"]["events"]])
gc.disable()
while True:
    if list(map(Message.value, consumer.consume(10_000, 0.01))):
        consumer.commit(asynchronous=False)
