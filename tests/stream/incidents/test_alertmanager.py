import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from streamscore.config.incidents import AlertmanagerConfig
from streamscore.stream.incidents.alertmanager import Alertmanager
from tests.support.alerts import attack
from tests.support.programs import alertmanager, free_port
from tests.support.waiting import eventually

ODD_KEY = 'we"b\n{{ .x }}'


def test_a_recent_incident_fires_and_resolves_and_a_backlog_pages_no_one(deployment, tmp_path):
    port = free_port()
    deployment.send(
        attack(time.time() - 7200, 20, key="old") + attack(time.time(), 20, key=ODD_KEY)
    )
    with (
        alertmanager(tmp_path, port) as firing,
        deployment.worker(quiet_seconds=3, alertmanager={"url": f"http://127.0.0.1:{port}"}),
    ):
        (page,) = eventually(firing, "an alert to fire")
        closed = deployment.wait_for("close", 2)
        eventually(lambda: not firing(), "it to resolve", seconds=60)

    (recent,) = (record for record in closed if record["key"] == {"service": ODD_KEY})
    assert page["labels"] == {
        "alertname": "StreamscoreIncident",
        "incident": recent["id"],
        "key": f"service={ODD_KEY}",
        "feature": "bytes",
        "direction": "high",
        "trigger": "excess",
    }


def test_an_incident_that_came_and_went_while_alertmanager_was_down_still_pages(
    deployment, tmp_path
):
    port = free_port()
    deployment.send(attack(time.time(), 20))
    with deployment.worker(quiet_seconds=1, alertmanager={"url": f"http://127.0.0.1:{port}"}):
        (closed,) = deployment.wait_for("close", 1)
        deployment.endpoints.wait_until_ready()
        assert deployment.endpoints.series("alertmanager_reachable") == {"": 0}
        with alertmanager(tmp_path, port) as firing:
            (page,) = eventually(firing, "an alert to fire")
    assert page["labels"]["incident"] == closed["id"]


def test_a_wrong_address_shows_before_the_first_incident(tmp_path):
    port = free_port()
    pusher = Alertmanager(AlertmanagerConfig(url=f"http://127.0.0.1:{port}"))
    with pusher.pushing():
        eventually(lambda: not pusher.reachable)
        with alertmanager(tmp_path, port):
            eventually(lambda: pusher.reachable)


class _LoginProxy(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(302)
        self.send_header("Location", "/login")
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()


def test_a_redirect_to_a_login_page_is_no_delivery():
    with HTTPServer(("127.0.0.1", 0), _LoginProxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        pusher = Alertmanager(AlertmanagerConfig(url=f"http://127.0.0.1:{proxy.server_port}"))
        with pusher.pushing():
            eventually(lambda: not pusher.reachable)
        proxy.shutdown()
