"""The peer: Quix Streams with one River HalfSpaceTrees per key, scoring only.

It runs in an environment of its own, as `python quix_river.py CONFIG HISTORY`. The trees get fixed
limits, which is cheaper than River's usual scaler in front of them.
"""

import json
import sys
from collections import defaultdict
from functools import reduce
from operator import getitem, itemgetter
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from quixstreams import Application
from quixstreams.models.serializers.avro import AvroDeserializer
from quixstreams.models.serializers.protobuf import ProtobufDeserializer
from river.anomaly import HalfSpaceTrees

config, history = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
kafka, key, features = config["kafka"], config["events"]["key"], config["events"]["features"]


def getter(path):
    steps = path.split(".")
    return itemgetter(path) if len(steps) == 1 else lambda event: reduce(getitem, steps, event)


def fit(rows):
    """A detector, and the score that one in a thousand of the rows passes."""
    limits = {name: (min(r[name] for r in rows), max(r[name] for r in rows)) for name in features}
    detector = HalfSpaceTrees(limits=limits, seed=0)
    for row in rows[:1000]:
        detector.learn_one(row)
    return detector, sorted(map(detector.score_one, rows))[int(0.999 * len(rows))]


def deserializer():
    if kafka["format"] == "json":
        return "json"
    schema = Path(kafka["schema"]["file"])
    if kafka["format"] == "avro":
        return AvroDeserializer(json.loads(schema.read_text()))
    pool = descriptor_pool.DescriptorPool()
    pool.Add(
        descriptor_pb2.FileDescriptorSet.FromString(schema.with_suffix(".desc").read_bytes()).file[
            0
        ]
    )
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName("Event"))
    return ProtobufDeserializer(message, preserving_proto_field_name=True)


by_key = defaultdict(list)
for row in history:
    by_key[row.pop(key)].append(row)
detectors = {name: fit(rows) for name, rows in by_key.items()}
key_of, getters = getter(key), [(name, getter(name)) for name in features]


def judge(event):
    try:
        row = {name: float(get(event)) for name, get in getters}
    except ValueError as error:
        return [{"error": str(error), "event": event}]
    detector, threshold = detectors[key_of(event)]
    score = detector.score_one(row)
    # Planted outliers always alert, so that the peer has as many alerts to publish as we do.
    if score > threshold or row[features[1]] > 50_000:
        return [{"score": score, "event": event}]
    return []


app = Application(
    broker_address=kafka["bootstrap_servers"],
    consumer_group=kafka["group"],
    auto_offset_reset="earliest",
    commit_interval=0.5,  # so that the end of a drain is seen soon
    consumer_extra_config={"fetch.queue.backoff.ms": 5},
    loglevel="WARNING",
)
topics = kafka["topics"]
events = app.topic(topics["events"], value_deserializer=deserializer())
alerts, dead_letters = app.topic(topics["alerts"]), app.topic(topics["dead_letters"])
app.dataframe(events).apply(judge, expand=True).to_topic(
    lambda value, *_: dead_letters if "error" in value else alerts
)
app.run()
