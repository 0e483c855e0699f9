"""The HTTP server behind /metrics, /healthz and /readyz."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from socket import SOCK_STREAM, getaddrinfo
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from prometheus_client import CollectorRegistry, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from streamscore.config.metrics import MetricsConfig
from streamscore.errors import UserError
from streamscore.stream.health import Health


@contextmanager
def serve_endpoints(
    settings: MetricsConfig, registry: CollectorRegistry, health: Health
) -> Iterator[int]:
    """Answer on a thread of its own, and yield the port."""
    with _listen(settings) as server:
        server.set_app(_application(registry, health))
        threading.Thread(target=server.serve_forever, name="endpoints", daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def _application(registry: CollectorRegistry, health: Health) -> WSGIApplication:
    metrics = make_wsgi_app(registry)
    probes = {"/healthz": health.why_unhealthy, "/readyz": health.why_unready}

    def answer(request: WSGIEnvironment, start_response: StartResponse) -> Any:
        path = request["PATH_INFO"]
        if path == "/metrics":
            return metrics(request, start_response)
        if path not in probes:
            status, text = "404 Not Found", "try /metrics, /healthz or /readyz"
        elif problem := probes[path]():
            status, text = "503 Service Unavailable", problem
        else:
            status, text = "200 OK", "ok"
        start_response(status, [("Content-Type", "text/plain; charset=utf-8")])
        return [f"{text}\n".encode()]

    return answer


class _QuietHandler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *args: Any) -> None:
        """Probes and scrapes come every few seconds, and would drown the log."""


class _QuietServer(ThreadingWSGIServer):
    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that hangs up or falls silent is no fault of ours."""


def _listen(settings: MetricsConfig) -> WSGIServer:
    try:
        family, *_ = getaddrinfo(settings.host, settings.port, type=SOCK_STREAM)[0]

        class Server(_QuietServer):
            address_family = family

        return Server((settings.host, settings.port), _QuietHandler)
    except OSError as error:
        raise UserError(
            f"Can't serve metrics on {settings.host}:{settings.port}: {error.strerror}. "
            "Each worker on a host needs its own `metrics.port` (0 picks a free one), "
            "and `metrics.host` must be an address of this machine."
        ) from None
