"""The kinds of topic that the stream benchmarks drain."""

import io
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import fastavro
import msgspec
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from grpc_tools import protoc

from benchmarks.generated import feature_names, generate

_NESTED = {
    "service": "network.service",
    "duration": "event.duration",
    "src_bytes": "source.traffic.bytes",
    "dst_bytes": "destination.traffic.bytes",
}


@dataclass(frozen=True)
class Workload:
    events: int
    features: int = 3
    keys: int = 5
    nested: bool = False
    format: str = "json"
    outliers: float = 0
    unreadable_every: int = 0
    client: str = "librdkafka"
    delivery: str = "at-least-once"

    def path(self, column: str) -> str:
        return _NESTED[column] if self.nested else column

    def events_settings(self) -> dict:
        features = [self.path(name) for name in feature_names(self.features)]
        return {"key": self.path("service"), "features": features, "time": "ts"}

    def kafka_settings(self, folder: Path) -> dict:
        settings = {"format": self.format, "client": self.client, "delivery": self.delivery}
        if self.format != "json":
            settings["schema"] = {"file": str(self._write_schema(folder))}
        return settings

    def history(self):
        rows = generate(max(200_000, 600 * self.keys), self.features, self.keys, seed=1)
        return rows.rename_columns(_NESTED if self.nested else {})

    def payloads(self, count: int, folder: Path) -> Iterator[bytes]:
        encode = self._encoder(folder)
        rows = generate(count, self.features, self.keys, self.outliers, seed=2)
        for chunk in rows.to_batches(50_000):
            for event in chunk.to_pylist():
                if self.unreadable_every and event["id"] % self.unreadable_every == 0:
                    event["src_bytes"] = "plenty"
                yield encode(_nest(event) if self.nested else event)

    def _write_schema(self, folder: Path) -> Path:
        kinds = {"id": "long", "ts": "long", "service": "string"}
        kinds |= dict.fromkeys(feature_names(self.features), "long")
        if self.format == "avro":
            fields = [{"name": name, "type": kind} for name, kind in kinds.items()]
            path, text = (
                "event.avsc",
                json.dumps({"type": "record", "name": "Event", "fields": fields}),
            )
        else:
            members = "".join(
                f"{kind.replace('long', 'int64')} {name} = {number}; "
                for number, (name, kind) in enumerate(kinds.items(), 1)
            )
            path, text = "event.proto", f'syntax = "proto3"; message Event {{ {members}}}'
        (folder / path).write_text(text)
        return folder / path

    def _encoder(self, folder: Path) -> Callable[[dict], bytes]:
        if self.format == "json":
            return msgspec.json.encode
        schema = self._write_schema(folder)
        return _avro_encoder(schema) if self.format == "avro" else _protobuf_encoder(schema)


def _avro_encoder(path: Path) -> Callable[[dict], bytes]:
    schema = fastavro.parse_schema(json.loads(path.read_text()))

    def encode(event: dict) -> bytes:
        payload = io.BytesIO()
        fastavro.schemaless_writer(payload, schema, event)
        return payload.getvalue()

    return encode


def _protobuf_encoder(path: Path) -> Callable[[dict], bytes]:
    compiled = path.with_suffix(".desc")  # the peer reads this too
    protoc.main(["protoc", f"-I{path.parent}", f"-o{compiled}", path.name])
    pool = descriptor_pool.DescriptorPool()
    pool.Add(descriptor_pb2.FileDescriptorSet.FromString(compiled.read_bytes()).file[0])
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName("Event"))
    return lambda event: message(**event).SerializeToString()


def _nest(event: dict) -> dict:
    return {
        "id": event["id"],
        "ts": event["ts"],
        "event": {"kind": "flow", "duration": event["duration"], "tags": ["edge", "inbound"]},
        "network": {"service": event["service"], "transport": "tcp"},
        "source": {"ip": "192.0.2.17", "traffic": {"bytes": event["src_bytes"], "packets": 12}},
        "destination": {"ip": "192.0.2.80", "traffic": {"bytes": event["dst_bytes"], "packets": 9}},
    }


WORKLOADS = {
    "json": Workload(3_000_000),
    "10000-keys": Workload(3_000_000, keys=10_000),
    "34-features": Workload(500_000, features=34),
    "nested": Workload(1_000_000, nested=True),
    "avro": Workload(500_000, format="avro"),
    "protobuf": Workload(500_000, format="protobuf"),
    "kafka-python": Workload(1_000_000, client="kafka-python"),
    "exactly-once": Workload(3_000_000, delivery="exactly-once"),
    "storm": Workload(1_000_000, outliers=0.2),
    "dead-letters": Workload(1_000_000, unreadable_every=20),
}
