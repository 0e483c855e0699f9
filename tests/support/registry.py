"""A Schema Registry stub on loopback, and payloads from Confluent's own serializers."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit
from uuid import UUID

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.serialization import MessageField, SerializationContext


class RegistryStub(ThreadingHTTPServer):
    """Set `failure` to a status, or "hang up", to answer every request with it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.schemas, self.subjects, self.requests = [], {}, []
        self.failure = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def client(self):
        return SchemaRegistryClient({"url": self.url})

    def answer(self, path, posted):
        match [unquote(part) for part in path.strip("/").split("/")]:
            case ["schemas", "types"]:
                return 200, ["JSON", "PROTOBUF", "AVRO"]
            case ["schemas", "ids" | "guids" as kind, wanted]:
                found = [s for s in self.schemas if str(s[kind.removesuffix("s")]) == wanted]
                return (200, found[0]) if found else (404, {"error_code": 40403, "message": ""})
            case ["subjects", subject] | ["subjects", subject, "versions"] if posted:
                return 200, self._register(subject, posted)
            case ["subjects", subject, "versions", version] if subject in self.subjects:
                return 200, self.subjects[subject][int(version) - 1]
        return 404, {"error_code": 404, "message": "HTTP 404 Not Found"}

    def _register(self, subject, posted):
        versions = self.subjects.setdefault(subject, [])
        for known in versions:
            if known["schema"] == posted["schema"]:
                return known
        number = len(self.schemas) + 1
        ids = {"id": number, "guid": str(UUID(int=number)), "version": len(versions) + 1}
        self.schemas.append({**posted, **ids, "subject": subject})
        versions.append(self.schemas[-1])
        return self.schemas[-1]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        credentials = self.headers.get("Authorization")
        self.server.requests.append((self.path, credentials))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.failure == "hang up":
            return
        if self.server.failure:
            status, answer = self.server.failure, {"error_code": 0, "message": f"no {credentials}"}
        else:
            status, answer = self.server.answer(urlsplit(self.path).path, body and json.loads(body))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


def serialize(serializer, event, headers=None):
    return serializer(event, SerializationContext("events", MessageField.VALUE, headers))
